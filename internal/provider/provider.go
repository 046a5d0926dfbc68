// Package provider is the Terraform layer: schemas, plans, and the mapping between state and the server.
package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework-validators/float64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/providervalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/series"
)

var (
	_ provider.ProviderWithFunctions        = (*cloudantProvider)(nil)
	_ provider.ProviderWithListResources    = (*cloudantProvider)(nil)
	_ provider.ProviderWithActions          = (*cloudantProvider)(nil)
	_ provider.ProviderWithConfigValidators = (*cloudantProvider)(nil)
)

type cloudantProvider struct {
	version string
	journal *ownership.Journal
	// run is handed to each resource as the framework constructs it, which it does for every call.
	run atomic.Pointer[run]
}

func newProvider(version string, journal *ownership.Journal) provider.Provider {
	p := &cloudantProvider{version: version, journal: journal}
	p.run.Store(newRun(journal))
	return p
}

type providerModel struct {
	URL               types.String  `tfsdk:"url"`
	AuthType          types.String  `tfsdk:"auth_type"`
	APIKey            types.String  `tfsdk:"api_key"`
	Username          types.String  `tfsdk:"username"`
	Password          types.String  `tfsdk:"password"`
	CACertificate     types.String  `tfsdk:"ca_certificate"`
	RequestsPerSecond types.Float64 `tfsdk:"requests_per_second"`
	Now               types.String  `tfsdk:"now"`
	Expire            types.Bool    `tfsdk:"expire"`
	ObjectStorage     types.Object  `tfsdk:"object_storage"`
	Policy            types.Object  `tfsdk:"policy"`
}

type objectStorageModel struct {
	Endpoint        types.String `tfsdk:"endpoint"`
	Region          types.String `tfsdk:"region"`
	AccessKeyID     types.String `tfsdk:"access_key_id"`
	SecretAccessKey types.String `tfsdk:"secret_access_key"`
}

type policyModel struct {
	MaxDatabases     types.Int64 `tfsdk:"max_databases"`
	AllowExemptions  types.Bool  `tfsdk:"allow_exemptions"`
	WarningsAsErrors types.Bool  `tfsdk:"warnings_as_errors"`
}

func (p *cloudantProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "cloudant", p.version
}

func (p *cloudantProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages what is inside an IBM Cloudant instance or an Apache CouchDB server, and fails a plan that breaks IBM's data-modelling advice.",
		Attributes: map[string]schema.Attribute{
			"url": schema.StringAttribute{Optional: true,
				MarkdownDescription: "The server's URL. It may have a path prefix, or a percent-encoded `user:password@`. Defaults to `CLOUDANT_URL`."},
			"auth_type": schema.StringAttribute{Optional: true, Validators: []validator.String{stringvalidator.OneOfCaseInsensitive(cloudant.AuthTypes...)},
				MarkdownDescription: "One of `" + strings.Join(cloudant.AuthTypes, "`, `") + "`. By default it follows from the credentials, or from `CLOUDANT_AUTH_TYPE`."},
			"api_key":  schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "An IBM Cloud IAM API key. Defaults to `CLOUDANT_APIKEY`."},
			"username": schema.StringAttribute{Optional: true, MarkdownDescription: "A legacy Cloudant user or a CouchDB administrator. Defaults to `CLOUDANT_USERNAME`."},
			"password": schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "That user's password. Defaults to `CLOUDANT_PASSWORD`."},
			"ca_certificate": schema.StringAttribute{Optional: true,
				MarkdownDescription: "PEM certificates to trust for the database server, beside the system's."},
			"requests_per_second": schema.Float64Attribute{Optional: true, Validators: []validator.Float64{float64validator.AtLeast(0.1)},
				MarkdownDescription: "Caps the provider's requests, to leave capacity for the application. With or without it, the provider slows down after an HTTP 429."},
			"now": schema.StringAttribute{Optional: true, Validators: parsedBy(series.ParseTime),
				MarkdownDescription: "An RFC 3339 time that series use in place of the clock. `plantimestamp()` makes a new series' names known at plan. It never makes a member expire before the real clock would."},
			"expire": schema.BoolAttribute{Optional: true,
				MarkdownDescription: "Set to `false` to leave the expiry of series' members to another pipeline. Defaults to `true`."},
			"object_storage": schema.SingleNestedAttribute{Optional: true, MarkdownDescription: "How to reach `s3://` URLs.",
				Attributes: map[string]schema.Attribute{
					"endpoint":          schema.StringAttribute{Optional: true, MarkdownDescription: "The S3 endpoint. Defaults to `AWS_ENDPOINT_URL_S3`, then `AWS_ENDPOINT_URL`."},
					"region":            schema.StringAttribute{Optional: true, MarkdownDescription: "The bucket's location. Defaults to `AWS_REGION`, then `AWS_DEFAULT_REGION`."},
					"access_key_id":     schema.StringAttribute{Optional: true, MarkdownDescription: "The HMAC key's id. Defaults to `AWS_ACCESS_KEY_ID`."},
					"secret_access_key": schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: "The HMAC key's secret. Defaults to `AWS_SECRET_ACCESS_KEY`."},
				}},
			"policy": schema.SingleNestedAttribute{Optional: true, MarkdownDescription: "Settings of the [rules](guides/rules.md).",
				Attributes: map[string]schema.Attribute{
					"max_databases":      schema.Int64Attribute{Optional: true, Validators: atLeast(0), MarkdownDescription: "The most databases that `database_limit` passes. Defaults to 500."},
					"allow_exemptions":   schema.BoolAttribute{Optional: true, MarkdownDescription: "Set to `false` to refuse waivers of new or changed violations. Defaults to `true`."},
					"warnings_as_errors": schema.BoolAttribute{Optional: true, MarkdownDescription: "Fails the plan on the rules' warnings. Defaults to `false`."},
				}},
		},
	}
}

func (p *cloudantProvider) ConfigValidators(context.Context) []provider.ConfigValidator {
	return []provider.ConfigValidator{providervalidator.Conflicting(path.MatchRoot("api_key"), path.MatchRoot("password"))}
}

func (p *cloudantProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	config := modelOf[providerModel](ctx, req.Config)
	r := newRun(p.journal)
	defer p.run.Store(r)

	rules, storage := objectOf[policyModel](ctx, config.Policy), objectOf[objectStorageModel](ctx, config.ObjectStorage)
	if isSet(rules.MaxDatabases) {
		r.maxDatabases = rules.MaxDatabases.ValueInt64()
	}
	r.limitUnknown = config.Policy.IsUnknown() || rules.MaxDatabases.IsUnknown()
	r.allowExemptions, r.warningsAsErrors = !isSet(rules.AllowExemptions) || rules.AllowExemptions.ValueBool(), rules.WarningsAsErrors.ValueBool()
	r.expire = config.Expire.IsNull() || config.Expire.ValueBool()
	r.pinnedNow, _ = series.ParseTime(config.Now.ValueString()) // validated; unset leaves it zero
	r.storage = objectstore.Settings{
		Endpoint: storage.Endpoint.ValueString(), Region: storage.Region.ValueString(),
		AccessKeyID: storage.AccessKeyID.ValueString(), SecretAccessKey: storage.SecretAccessKey.ValueString(),
	}
	// The instance may be created in this very run. The plan then goes on without a server.
	if !allKnown(ctx, config.URL, config.AuthType, config.APIKey, config.Username, config.Password, config.CACertificate) {
		return
	}
	var err error
	r.client, err = cloudant.New(cloudant.Settings{
		URL: config.URL.ValueString(), AuthType: config.AuthType.ValueString(), APIKey: config.APIKey.ValueString(),
		Username: config.Username.ValueString(), Password: config.Password.ValueString(),
		CACertificate: config.CACertificate.ValueString(), RequestsPerSecond: config.RequestsPerSecond.ValueFloat64(),
		UserAgent: "terraform-provider-cloudant/" + p.version + " terraform/" + cmp.Or(req.TerraformVersion, "unknown"),
	})
	var setting *cloudant.SettingError
	if errors.As(err, &setting) {
		resp.Diagnostics.Append(invalid(path.Root(setting.Argument), err)...)
	} else {
		resp.Diagnostics.Append(failed("Cannot configure the Cloudant provider", err)...)
	}
}

// constructors binds each constructor to the provider's current run.
func constructors[T any](p *cloudantProvider, all ...func(*run) T) []func() T {
	bound := make([]func() T, len(all))
	for i, construct := range all {
		bound[i] = func() T { return construct(p.run.Load()) }
	}
	return bound
}

func (p *cloudantProvider) Resources(context.Context) []func() resource.Resource {
	return constructors(p, newDatabaseResource, newDesignDocumentResource, newSeriesResource, newIndexResource, newSecurityResource,
		newDocumentResource, newDocumentRulesResource, newReplicationResource, newUserResource)
}

func (p *cloudantProvider) DataSources(context.Context) []func() datasource.DataSource {
	return constructors(p, newAccountDataSource, newDatabaseDataSource, newDatabasesDataSource, newPartitionDataSource,
		newDesignDocumentDataSource, newSeriesDataSource, newArchivesDataSource, newAuditDataSource)
}

func (p *cloudantProvider) ListResources(context.Context) []func() list.ListResource {
	return constructors(p, newDatabaseList, newDesignDocumentList, newIndexList)
}

func (p *cloudantProvider) Actions(context.Context) []func() action.Action {
	return constructors(p, newArchiveAction)
}

func (p *cloudantProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{newSeriesNameFunction, newSeriesNamesFunction, newEmitFunction}
}
