// Package security serves cloudant_database_security, a database's access list.
package security

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ resource.ResourceWithConfigure      = (*securityResource)(nil)
	_ resource.ResourceWithValidateConfig = (*securityResource)(nil)
	_ resource.ResourceWithModifyPlan     = (*securityResource)(nil)
	_ resource.ResourceWithImportState    = (*securityResource)(nil)
	_ resource.ResourceWithIdentity       = (*securityResource)(nil)
)

type securityResource struct {
	address.Address

	client  *cloudant.Client
	gate    *lifecycle.Gate
	planned *planned.Databases
}

// NewResource returns the resource cloudant_database_security.
func NewResource() resource.Resource {
	return &securityResource{Address: resourceAddress}
}

func (r *securityResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.planned = parts.Planned
}

func (r *securityResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A database's whole access list. Use one for each database. " +
			"Destroying it restores the private default. " +
			"Keys of the security object that have no attribute here are kept. " +
			"IAM access is not set here, but by IAM policies.",
		Attributes: attribute.Merge(ContentAttributes(), attribute.Map{
			"database": attribute.Database(),
		}),
	}
}

func (r *securityResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	resp.Diagnostics.Append(config.Check(ctx, path.Empty())...)
}

func (r *securityResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	predecessor, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object())
	if !ok {
		return
	}
	resp.Diagnostics.Append(WarnOfGen2(ctx, r.client))
	if state != nil || predecessor.Exists {
		return
	}
	if err := r.warnOfOverwrite(ctx, plan, &resp.Diagnostics); err != nil {
		resp.Diagnostics.Append(diagnose.Failure("Cannot read the security of "+plan.Database.String(), err))
	}
}

// WarnOfGen2 returns nil unless the server is one that stores an access list and takes no notice of it.
// The client may be nil.
func WarnOfGen2(ctx context.Context, client *cloudant.Client) diag.Diagnostic {
	if client == nil || !client.IsGen2(ctx) {
		return nil
	}
	return diagnose.Warning("An access list grants nothing on Gen 2",
		"This is a Gen 2 instance, where only IAM logs in. The access list is saved, but it lets no one in "+
			"and keeps no one out. Use an IAM policy, which can be scoped to a database.")
}

// warnOfOverwrite shows the grants that a create would wipe, since no diff does.
func (r *securityResource) warnOfOverwrite(ctx context.Context, plan *model, diags *diag.Diagnostics) error {
	name := plan.Database.ValueString()
	database, err := r.planned.Find(ctx, name)
	if err != nil || !database.InUse {
		return err
	}
	stored, err := r.client.Security(ctx, name)
	if err != nil {
		return err
	}

	if stored.Equal(cloudant.PrivateSecurity()) || stored.Equal(cloudant.Security{}) {
		return nil
	}
	same, err := r.client.SecurityMeans(ctx, stored, plan.ToAPI(ctx, diags))
	if err != nil || same {
		return err
	}
	diags.Append(diagnose.Warning("This will replace an access list: "+name,
		"%q now has %s. To see the change as a diff, import it with the id %s.",
		name, jsonvalue.From(stored), hcltext.String(name)))
	return nil
}

func (r *securityResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	desired := plan.ToAPI(ctx, &resp.Diagnostics)
	summary := "Cannot set the security of " + plan.Database.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	// Every database has an access list, so in one that was there before, a create adopts it.
	database := plan.Database.ValueString()
	if !r.client.IsNewDatabase(database) {
		if err := lock.Claim(ctx, database); err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
	}
	if err := fence.PutSecurity(ctx, r.client, database, desired); err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r *securityResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load: func() error {
			return r.load(ctx, state, &resp.Diagnostics)
		},
	})
}

func (r *securityResource) load(ctx context.Context, state *model, diags *diag.Diagnostics) error {
	stored, err := r.client.Security(ctx, state.Database.ValueString())
	if err != nil {
		return err
	}
	if !stored.Equal(state.ToAPI(ctx, diags)) {
		if stored, err = r.client.SecurityInEffect(ctx, stored); err != nil {
			return err
		}
	}
	state.fromAPI(ctx, stored, diags)
	return nil
}

func (r *securityResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	desired := plan.ToAPI(ctx, &resp.Diagnostics)
	summary := "Cannot set the security of " + plan.Database.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	if !desired.Equal(state.ToAPI(ctx, &resp.Diagnostics)) {
		if err := fence.PutSecurity(ctx, r.client, plan.Database.ValueString(), desired); err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

func (r *securityResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	summary := "Cannot reset the security of " + state.Database.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	err := fence.PutSecurity(ctx, r.client, state.Database.ValueString(), cloudant.PrivateSecurity())
	if cloudant.IgnoreNotFound(err) != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
	}
}
