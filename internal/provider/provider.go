// Package provider is the provider's own configuration, and the list of what it serves.
package provider

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework-validators/providervalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/series"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ provider.ProviderWithFunctions        = (*cloudantProvider)(nil)
	_ provider.ProviderWithListResources    = (*cloudantProvider)(nil)
	_ provider.ProviderWithActions          = (*cloudantProvider)(nil)
	_ provider.ProviderWithConfigValidators = (*cloudantProvider)(nil)
	_ provider.ProviderWithValidateConfig   = (*cloudantProvider)(nil)
)

type cloudantProvider struct {
	version string
	journal *ownership.Journal
	// wasValidated is set if Terraform validated the provider block in this process.
	wasValidated atomic.Bool
}

func (p *cloudantProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "cloudant"
	resp.Version = p.version
}

func (p *cloudantProvider) ConfigValidators(context.Context) []provider.ConfigValidator {
	return []provider.ConfigValidator{
		providervalidator.Conflicting(path.MatchRoot("api_key"), path.MatchRoot("password")),
	}
}

func (p *cloudantProvider) ValidateConfig(ctx context.Context, req provider.ValidateConfigRequest, resp *provider.ValidateConfigResponse) {
	p.wasValidated.Store(true)
	values.Decode[model](ctx, req.Config, &resp.Diagnostics).toKeys(ctx, &resp.Diagnostics)
}

func (p *cloudantProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	settings := config.toSettings(ctx, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}

	// terraform test keeps a test file's provider for all its runs. The only sign is that it skips validation.
	settings.Gate.ManyPlans = !p.wasValidated.Load()
	settings.Rules.ManyPlans = settings.Gate.ManyPlans

	// The instance may be created in this very run. The plan then goes on without a server.
	var client *cloudant.Client
	if config.knowsServer(ctx) && !settings.Gate.Offline {
		client = p.connect(config, req.TerraformVersion, &resp.Diagnostics)
	}

	if client != nil {
		resp.Diagnostics.Append(series.WarnOfFences(ctx, client))
	}

	parts := wiring.New(client, p.journal, settings)
	resp.ResourceData = parts
	resp.DataSourceData = parts
	resp.ListResourceData = parts
	resp.ActionData = parts
}

// connect returns a client, or nil and the argument that is at fault.
func (p *cloudantProvider) connect(config *model, terraformVersion string, diags *diag.Diagnostics) *cloudant.Client {
	settings := config.toClientSettings()
	settings.UserAgent = "terraform-provider-cloudant/" + p.version + " terraform/" + cmp.Or(terraformVersion, "unknown")
	client, err := cloudant.New(settings)

	var badSetting *cloudant.SettingError
	switch {
	case errors.As(err, &badSetting):
		diags.Append(diagnose.Invalid(path.Root(badSetting.Argument), err))
	case err != nil:
		diags.Append(diagnose.Failure("Cannot configure the Cloudant provider", err))
	}
	return client
}
