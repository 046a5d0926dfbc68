package provider

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

func (r designDocumentResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan, state := modelOf[designDocumentModel](ctx, req.Plan), modelOf[designDocumentModel](ctx, req.State)
	if plan == nil {
		return
	}
	config, replacing := modelOf[designDocumentModel](ctx, req.Config), isReplacement(ctx, req, resp)
	if r.isStrict() && !replacing { // a replacement was judged in its first plan, which had the state
		var existing []breach
		if state != nil && state.Name.Equal(plan.Name) && state.Database.Equal(plan.Database) {
			existing = state.ruleBreaches(ctx, path.Empty())
		}
		resp.Diagnostics.Append(r.enforce(plan.Exempt, config.ruleBreaches(ctx, path.Empty()), existing)...)
	}
	database, err := r.planned(ctx, plan.Database.ValueString())
	if resp.Diagnostics.Append(failed("Cannot read database "+plan.Database.String(), err)...); resp.Diagnostics.HasError() {
		return
	}
	change := plan.change(ctx, config.designContent)
	plan.StagedCopy = types.BoolValue(false)
	if state != nil && config.isKnown(ctx) && state.matches(ctx, change.Desired, database) {
		resp.Diagnostics.Append(plan.keep(state, config)...)
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
		return
	}
	plan.Rev = types.StringUnknown()
	if config.Partitioned.IsNull() {
		plan.Partitioned = types.BoolUnknown()
		if !config.JSON.IsNull() {
			plan.Partitioned = types.BoolNull()
		} else if state != nil && database.known && config.isKnown(ctx) {
			plan.Partitioned = types.BoolValue(change.Desired.Partitioned(database.partitioned))
		}
	}
	resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	if database.known && !config.Partitioned.IsUnknown() && !config.ExtraJSON.IsUnknown() {
		resp.Diagnostics.Append(config.faults(path.Empty(), change.Desired.CheckPartitioning(database.partitioned))...)
	}
	if database.inUse && change.Name != "" && config.isKnown(ctx) && !resp.Diagnostics.HasError() {
		resp.Diagnostics.Append(r.preview(ctx, config.designContent, change, state == nil && !replacing)...)
	}
}

// matches reports whether the state means the same as a document.
func (m *designDocumentModel) matches(ctx context.Context, desired designdoc.Document, database plannedDatabase) bool {
	applied := m.document(ctx)
	if !database.known {
		database.partitioned = applied.Partitioned(false)
	}
	return !m.Rev.IsNull() && designdoc.Equivalent(applied, desired, database.partitioned)
}

// keep plans no write. Where Terraform allows, it plans no change at all, by keeping the state's spelling.
func (m *designDocumentModel) keep(state, config *designDocumentModel) diag.Diagnostics {
	m.Rev = state.Rev
	sameAttributes := config.setsTheSameAttributesAs(state.designContent)
	if sameAttributes {
		m.designContent = state.designContent
	}
	if m.Partitioned = orElse(config.Partitioned, state.Partitioned); !config.JSON.IsNull() {
		m.Partitioned = types.BoolNull()
	}
	if sameAttributes {
		return nil
	}
	return warning("The design document is only respelt", "%s already has this content. Only the state changes: nothing is written, and every index stays.",
		designSubject(m.Database.ValueString(), m.Name.ValueString()))
}

func (r designDocumentResource) preview(ctx context.Context, config designContent, change rollout.Change, creating bool) diag.Diagnostics {
	preview, err := change.Preview(ctx, r.client)
	switch {
	case err != nil:
		return failed("Cannot read "+designSubject(change.Database, change.Name), err)
	case creating && preview.Overwrites:
		return willCollide(designDocumentExists(r.address, change))
	case len(preview.Problems) > 0:
		return config.faults(path.Empty(), preview.Problems)
	case len(preview.Rebuilt) > 0:
		return rebuildWarning(fmt.Sprintf("%s will index %s for %s.", designSubject(change.Database, change.Name),
			counted(preview.Documents, "document"), listed(preview.Rebuilt)), change.Staged)
	default:
		return nil
	}
}

func rebuildWarning(what string, staged bool) diag.Diagnostics {
	meanwhile := "Queries on them wait until the build ends."
	if staged {
		meanwhile = "They are built aside, and queries use the present ones until the switch."
	}
	return warning("This change will rebuild indexes", "%s %s", what, meanwhile)
}
