package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

var (
	_ resource.ResourceWithValidateConfig = indexResource{}
	_ resource.ResourceWithModifyPlan     = indexResource{}
	_ resource.ResourceWithImportState    = indexResource{}
	_ resource.ResourceWithIdentity       = indexResource{}
)

var indexAddress = address{"cloudant_index", []addressPart{
	databasePart, {attribute: "design_document", check: checkDesignName, designName: true}, {attribute: "name", check: checkNotEmpty},
}}

type indexResource struct {
	*run
	address
}

func newIndexResource(r *run) resource.Resource { return indexResource{r, indexAddress} }

type indexModel struct {
	indexContent
	Database       types.String   `tfsdk:"database"`
	DesignDocument types.String   `tfsdk:"design_document"`
	Name           types.String   `tfsdk:"name"`
	WaitForBuild   types.Bool     `tfsdk:"wait_for_build"`
	Timeouts       timeouts.Value `tfsdk:"timeouts"`
}

func (m *indexModel) location() rollout.Index {
	return rollout.Index{Database: m.Database.ValueString(), DesignDocument: m.DesignDocument.ValueString(), Name: m.Name.ValueString()}
}

func (m *indexModel) subject() string { return fmt.Sprintf("index %s in %s", m.Name, m.Database) }

// ownerSubject tells this index from its siblings.
func (m *indexModel) ownerSubject() string {
	return fmt.Sprintf("index %s %s", m.DesignDocument, m.Name)
}

// load keeps the spelling of the state for as long as the server's index means the same.
func (m *indexModel) load(ctx context.Context, index designdoc.MangoIndex, databasePartitioned bool) {
	if m.WaitForBuild.IsNull() || !index.Equivalent(m.index(), databasePartitioned) {
		m.indexContent = indexContentOf(ctx, index, databasePartitioned)
	}
	m.WaitForBuild = orElse(m.WaitForBuild, types.BoolValue(false))
}

func (r indexResource) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A Mango (Cloudant Query) index. A changed definition is rebuilt in place; to keep queries answering, add a second index first and remove this one later.",
		Attributes: merged(indexContentAttributes(), attributes{
			"database": databaseAttribute(),
			"name":     nameAttribute("The index's name.", checkNotEmpty),
			"design_document": schema.StringAttribute{Optional: true, Computed: true, Validators: checkedBy(checkDesignName),
				PlanModifiers:       []planmodifier.String{stringplanmodifier.UseNonNullStateForUnknown(), stringplanmodifier.RequiresReplace()},
				MarkdownDescription: "The design document that holds the index. Defaults to the index's name, since indexes that share one are rebuilt together."},
			"partitioned":    schema.BoolAttribute{Optional: true, Computed: true, MarkdownDescription: partitionedIndexDescription},
			"wait_for_build": flagAttribute(false, "Makes apply wait until the index answers queries."),
			"timeouts":       timeoutsAttribute(ctx, buildTimeout),
		}),
	}
}

func (r indexResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := modelOf[indexModel](ctx, req.Config)
	resp.Diagnostics.Append(config.check(path.Empty())...)
	if config.DesignDocument.IsNull() && config.Name.ValueString() != "" {
		resp.Diagnostics.Append(invalid(path.Root("name"), checkDesignName(config.Name.ValueString()))...)
	}
}

func (r indexResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, state := modelOf[indexModel](ctx, req.Plan), modelOf[indexModel](ctx, req.State)
	if plan == nil {
		return
	}
	config, replacing := modelOf[indexModel](ctx, req.Config), isReplacement(ctx, req, resp)
	if config.DesignDocument.IsNull() && state == nil {
		plan.DesignDocument = plan.Name
	}
	database, err := r.planned(ctx, plan.Database.ValueString())
	resp.Diagnostics.Append(failed("Cannot read database "+plan.Database.String(), err)...)
	if database.known {
		resp.Diagnostics.Append(config.checkPartitioning(path.Empty(), database.partitioned)...)
	}
	if config.Partitioned.IsNull() && state != nil {
		if plan.Partitioned = state.Partitioned; database.known {
			plan.Partitioned = types.BoolValue(database.partitioned)
		}
	}
	unchanged := state != nil && config.isKnown(ctx) && state.index().Equivalent(plan.index(), database.partitioned)
	if unchanged && isSet(plan.Selector) && isSet(state.Selector) {
		plan.Selector = state.Selector
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	if !unchanged && database.inUse && config.isKnown(ctx) && allKnown(ctx, plan.Name, plan.DesignDocument) && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(r.preview(ctx, plan, state == nil && !replacing)...)
	}
}

func (r indexResource) preview(ctx context.Context, plan *indexModel, creating bool) diag.Diagnostics {
	preview, err := plan.location().Preview(ctx, r.client, plan.index())
	switch {
	case err != nil:
		return failed("Cannot plan "+plan.subject(), err)
	case creating && preview.Overwrites:
		return willCollide(r.indexExists(plan))
	case len(preview.Rebuilt) > 0:
		return rebuildWarning(fmt.Sprintf("%s will index %s for %s.", designSubject(plan.Database.ValueString(), plan.DesignDocument.ValueString()),
			counted(preview.Documents, "document"), listed(preview.Rebuilt)), false)
	default:
		return nil
	}
}

func (r indexResource) indexExists(plan *indexModel) error {
	at := plan.location()
	return r.alreadyExists("the "+plan.subject()+" already exists with another definition", at.Database, at.DesignDocument, at.Name)
}

func (r indexResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[indexModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Create, buildTimeout)
	defer cancel()
	owner := ownerOf(ctx, resp.Private, plan.ownerSubject())
	err := r.put(ctx, plan, func(same bool) error {
		if !same {
			return r.indexExists(plan)
		}
		return owner.Claim(ctx, r.client, plan.Database.ValueString())
	})
	if resp.Diagnostics.Append(failed("Cannot create "+plan.subject(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r indexResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan := modelOf[indexModel](ctx, req.Plan)
	ctx, cancel := within(ctx, plan.Timeouts.Update, buildTimeout)
	defer cancel()
	err := r.put(ctx, plan, func(bool) error { return nil })
	if resp.Diagnostics.Append(failed("Cannot update "+plan.subject(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

// put writes the index unless the server has it. ifExists may refuse to go on from an index of the same name.
func (r indexResource) put(ctx context.Context, plan *indexModel, ifExists func(same bool) error) error {
	at, desired := plan.location(), plan.index()
	partitioned, err := r.client.IsPartitioned(ctx, at.Database)
	if err != nil {
		return err
	}
	plan.Partitioned = types.BoolValue(desired.IsPartitioned(partitioned))
	err = r.withDesignDocument(ctx, at, func(stored cloudant.Document) error {
		index, exists := at.In(stored)
		if exists {
			same := index.Equivalent(desired, partitioned)
			if err := ifExists(same); err != nil || same {
				return err
			}
		}
		return at.Put(ctx, r.client, stored, desired)
	})
	if err != nil || !plan.WaitForBuild.ValueBool() {
		return err
	}
	if err := at.Wait(ctx, r.client); err != nil {
		return fmt.Errorf("the index exists and the server goes on building it, but it is not ready; raise timeouts to wait longer: %w", err)
	}
	return nil
}

// withDesignDocument takes turns with the index's siblings, since the server fails concurrent changes.
func (r indexResource) withDesignDocument(ctx context.Context, at rollout.Index, change func(cloudant.Document) error) error {
	id := designdoc.Prefix + at.DesignDocument
	defer r.lock(at.Database, id)()
	stored, err := r.client.FindDocument(ctx, at.Database, id)
	if err != nil {
		return err
	}
	return change(stored)
}

func (r indexResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *indexModel) error {
		at := m.location()
		partitioned, err := r.client.IsPartitioned(ctx, at.Database)
		if err != nil {
			return err
		}
		stored, err := r.client.Document(ctx, at.Database, designdoc.Prefix+at.DesignDocument)
		if err != nil {
			return err
		}
		index, exists := at.In(stored)
		if !exists {
			return errGone
		}
		m.load(ctx, index, partitioned)
		return nil
	})
}

func (r indexResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[indexModel](ctx, req.State)
	ctx, cancel := within(ctx, state.Timeouts.Delete, buildTimeout)
	defer cancel()
	at := state.location()
	defer r.lock(at.Database, designdoc.Prefix+at.DesignDocument)()
	err := r.unlessSucceeded(ctx, req.Private, at.Database, state.ownerSubject(), func() error {
		return at.Remove(ctx, r.client, state.Type.ValueString())
	})
	resp.Diagnostics.Append(failed("Cannot delete "+state.subject(), err)...)
}
