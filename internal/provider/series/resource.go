// Package series serves cloudant_database_series, its data source and its functions.
//
// Read observes the server and the clock, ModifyPlan has internal/series decide a roll
// from that observation, and Update carries out exactly the roll that was planned.
package series

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/series"
)

var (
	_ resource.ResourceWithConfigure      = (*seriesResource)(nil)
	_ resource.ResourceWithValidateConfig = (*seriesResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*seriesResource)(nil)
	_ resource.ResourceWithImportState    = (*seriesResource)(nil)
	_ resource.ResourceWithIdentity       = (*seriesResource)(nil)
)

type seriesResource struct {
	address.Address

	client           *cloudant.Client
	storage          wiring.Storage
	clock            wiring.Clock
	expire           bool
	gate             *lifecycle.Gate
	remover          *lifecycle.Remover
	journal          *ownership.Journal
	reporter         *rules.Reporter
	tally            *rules.Tally
	providerSettings types.Object
}

// NewResource returns the resource cloudant_database_series.
func NewResource() resource.Resource {
	return &seriesResource{Address: resourceAddress}
}

func (r *seriesResource) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	r.Address.Metadata(ctx, req, resp)
	// Spelling out the default name_format changes the identity, and no name.
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *seriesResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.storage = parts.Storage
	r.clock = parts.Clock
	r.expire = parts.Expire
	r.gate = parts.Gate
	r.remover = parts.Remover
	r.journal = parts.Journal
	r.reporter = parts.Reporter
	r.tally = parts.Tally
	r.providerSettings = parts.ProviderSettings
}

func (r *seriesResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	state := values.Decode[model](ctx, req.State, diags)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load: func() error {
			seen, report, err := r.refresh(ctx, state, observationKey.Get(ctx, req.Private), diags)
			if err != nil {
				return err
			}
			seen.Recreate = r.gate.Recreatable(ctx, req.Private)
			losses, err := r.judgeMissing(ctx, req.Private, state, report, seen.Now, diags)
			if err != nil {
				return err
			}
			r.refreshNotices(ctx, state, seen.Observation)
			diags.Append(lifecycle.RecordLosses(ctx, resp.Private, losses)...)
			diags.Append(observationKey.Set(ctx, resp.Private, &seen)...)
			return nil
		},
	})
}

// refresh looks at the members, and returns the observation that follows the last one, which may be nil.
func (r *seriesResource) refresh(
	ctx context.Context, state *model, last *observation, diags *diag.Diagnostics,
) (observation, members.Report, error) {
	naming, err := state.parseNaming()
	if err != nil {
		return observation{}, members.Report{}, err
	}
	existing, err := r.existing(ctx, naming)
	if err != nil {
		return observation{}, members.Report{}, err
	}

	seen := r.observe(naming.Period)
	if state.isImport() {
		if err := loadImport(ctx, r.client, state, seen.Now, diags); err != nil {
			return observation{}, members.Report{}, err
		}
	} else if last != nil {
		seen.Applied = last.Applied
		seen.Verified = last.Verified
	}

	names := state.members()
	report, err := members.Series{
		Client:   r.client,
		Content:  state.content(ctx, diags),
		Spared:   nameset.Of(state.spared(names, seen.Now)),
		Verified: seen.Verified,
	}.Inspect(ctx, names)
	if err != nil {
		return observation{}, members.Report{}, err
	}
	seen.Strangers = nameset.Without(existing, names)
	seen.Verified = report.Verified
	seen.Unbuilt = report.Unbuilt
	return seen, report, nil
}

// existing returns the server's databases that fit a naming, or none if the server is not known.
func (r *seriesResource) existing(ctx context.Context, naming series.Naming) ([]string, error) {
	if r.client == nil {
		return nil, nil
	}
	all, err := r.client.KnownDatabases(ctx)
	if err != nil {
		return nil, err
	}
	return naming.Members(all), nil
}
