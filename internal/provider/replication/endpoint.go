package replication

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/values"
)

// endpointModel is a source or a target. Only the configuration has its secrets.
type endpointModel struct {
	URL      types.String `tfsdk:"url"`
	Username types.String `tfsdk:"username"`
	Password types.String `tfsdk:"password_wo"`
	APIKey   types.String `tfsdk:"api_key_wo"`
}

var endpointType = endpointAttribute("").GetType()

func endpointAttribute(description string) schema.Attribute {
	return schema.SingleNestedAttribute{
		MarkdownDescription: description,
		Required:            true,
		Attributes: attribute.Map{
			"url": schema.StringAttribute{
				MarkdownDescription: "The database's whole URL, without credentials.",
				Required:            true,
				Validators:          attribute.CheckedBy(checkURL),
			},
			"username": schema.StringAttribute{
				MarkdownDescription: "The user, for basic authentication.",
				Optional:            true,
			},
			"password_wo": schema.StringAttribute{
				MarkdownDescription: "That user's password.",
				Optional:            true,
				WriteOnly:           true,
				Sensitive:           true,
			},
			"api_key_wo": schema.StringAttribute{
				MarkdownDescription: "An IAM API key, in place of a user. " +
					"Only Cloudant's replicator can use one.",
				Optional:  true,
				WriteOnly: true,
				Sensitive: true,
			},
		},
	}
}

func checkURL(text string) error {
	address, err := cloudant.ParseURL(text)
	if err != nil || strings.Trim(address.Path, "/") == "" {
		return errors.New("it is not a database's whole URL; write it as https://host/database")
	}
	if address.User != nil {
		return errors.New("it holds credentials, which would be saved in the state; " +
			"move them to username and password_wo")
	}
	return nil
}

func (e endpointModel) checkCredentials() error {
	if values.IsSet(e.APIKey) && values.IsSet(e.Username) {
		return errors.New("it has both api_key_wo and username; keep one")
	}
	if values.IsSet(e.Password) && e.Username.IsNull() {
		return errors.New("it has password_wo but no username; add one")
	}
	return nil
}

func endpointToAPI(ctx context.Context, object types.Object, diags *diag.Diagnostics) cloudant.Endpoint {
	e := values.DecodeObject[endpointModel](ctx, object, diags)
	endpoint := cloudant.Endpoint{URL: e.URL.ValueString()}
	endpoint.Auth.Basic.Username = e.Username.ValueString()
	endpoint.Auth.Basic.Password = e.Password.ValueString()
	endpoint.Auth.IAM.APIKey = e.APIKey.ValueString()
	return endpoint
}

// endpointFromAPI leaves the secrets out.
func endpointFromAPI(ctx context.Context, endpoint cloudant.Endpoint, diags *diag.Diagnostics) types.Object {
	e := endpointModel{
		URL:      types.StringValue(endpoint.URL),
		Username: values.StringOrNull(endpoint.Auth.Basic.Username),
	}
	return values.Encode[types.Object](ctx, endpointType, e, diags)
}

// withHeaderUser gives a stored endpoint the user in its Authorization header, if the state names one.
// Otherwise all of that header stays a secret.
func withHeaderUser(ctx context.Context, stored cloudant.Endpoint, state types.Object, diags *diag.Diagnostics) cloudant.Endpoint {
	if !values.DecodeObject[endpointModel](ctx, state, diags).Username.IsNull() {
		stored.Auth = stored.Login()
	}
	return stored
}

// keepSecrets gives an endpoint the stored secrets, if it has none or its own are not to be sent.
// It never does so for another server or user, which would send a secret where it was not meant to go.
func keepSecrets(desired *cloudant.Endpoint, stored cloudant.Endpoint, versionUnchanged bool) {
	login := stored.Auth
	if desired.Auth.Basic.Username != "" {
		login = stored.Login()
	}
	if !desired.SharesServerWith(stored) || desired.Auth.Basic.Username != login.Basic.Username {
		return
	}
	if !hasSecret(*desired) || versionUnchanged && desired.URL == stored.URL {
		desired.Auth = login
	}
}

func hasSecret(endpoint cloudant.Endpoint) bool {
	return endpoint.Auth.Basic.Password != "" || endpoint.Auth.IAM.APIKey != ""
}

// warnOfLostLogin shows what leaves with an endpoint's server, since no diff does. It may return nil.
func warnOfLostLogin(name, side string, desired, stored cloudant.Endpoint) diag.Diagnostic {
	isReplaced := hasSecret(desired) && len(stored.Headers) == 0
	if desired.SharesServerWith(stored) || !stored.HasLogin() || isReplaced {
		return nil
	}
	return diag.NewAttributeWarningDiagnostic(path.Root(side).AtName("url"),
		fmt.Sprintf("A replication's login stays behind: the %s of %q", side, name),
		"The "+side+" moves to another server. The login and the headers that are stored for the old one "+
			"are dropped, and not sent there. Only username and password_wo, or api_key_wo, will be.")
}
