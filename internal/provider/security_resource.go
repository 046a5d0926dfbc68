package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

var (
	_ resource.ResourceWithValidateConfig = securityResource{}
	_ resource.ResourceWithModifyPlan     = securityResource{}
	_ resource.ResourceWithImportState    = securityResource{}
	_ resource.ResourceWithIdentity       = securityResource{}
)

const securitySubject = "_security"

type securityResource struct {
	*run
	address
}

func newSecurityResource(r *run) resource.Resource {
	return securityResource{r, address{"cloudant_database_security", []addressPart{databasePart}}}
}

type securityModel struct {
	securityContent
	Database types.String `tfsdk:"database"`
}

func (r securityResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A database's whole access list. Use one for each database. Destroying it restores the private default. IAM access is not set here, but by IAM policies.",
		Attributes:          merged(securityContentAttributes(), attributes{"database": databaseAttribute()}),
	}
}

func (r securityResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	resp.Diagnostics.Append(modelOf[securityModel](ctx, req.Config).check(ctx, path.Empty())...)
}

// ModifyPlan shows the grants that a create would wipe, since no diff does.
func (r securityResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := modelOf[securityModel](ctx, req.Plan)
	if isReplacement(ctx, req, resp) || plan == nil || !req.State.Raw.IsNull() {
		return
	}
	name := plan.Database.ValueString()
	database, err := r.planned(ctx, name)
	if database.inUse {
		var stored cloudant.Security
		stored, err = r.client.Security(ctx, name)
		if err == nil && !stored.Equal(cloudant.PrivateSecurity()) && !stored.Equal(cloudant.Security{}) && !stored.Equal(plan.security(ctx)) {
			resp.Diagnostics.Append(warning("This will replace an access list", "%q now has %s. To see the change as a diff, import it with the id %s.", name, jsonvalue.From(stored), hclString(name))...)
		}
	}
	resp.Diagnostics.Append(failed("Cannot read the security of "+plan.Database.String(), err)...)
}

func (r securityResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[securityModel](ctx, req.Plan)
	name := plan.Database.ValueString()
	defer r.lock(name, securitySubject)()
	var err error
	if owner := ownerOf(ctx, resp.Private, securitySubject); !r.client.IsNewDatabase(name) {
		err = owner.Claim(ctx, r.client, name)
	}
	if err == nil {
		err = r.client.PutSecurity(ctx, name, plan.security(ctx))
	}
	if resp.Diagnostics.Append(failed("Cannot set the security of "+plan.Database.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r securityResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *securityModel) error {
		stored, err := r.client.Security(ctx, m.Database.ValueString())
		m.load(ctx, stored)
		return err
	})
}

func (r securityResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := modelOf[securityModel](ctx, req.Plan)
	err := r.client.PutSecurity(ctx, plan.Database.ValueString(), plan.security(ctx))
	if resp.Diagnostics.Append(failed("Cannot set the security of "+plan.Database.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r securityResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[securityModel](ctx, req.State)
	name := state.Database.ValueString()
	defer r.lock(name, securitySubject)()
	err := r.unlessSucceeded(ctx, req.Private, name, securitySubject, func() error { return r.client.PutSecurity(ctx, name, cloudant.PrivateSecurity()) })
	resp.Diagnostics.Append(failed("Cannot reset the security of "+state.Database.String(), err)...)
}
