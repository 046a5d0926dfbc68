package designdoc

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_design_document",
	Parts:    []address.Part{address.DatabasePart(), NamePart("name")},
}

type model struct {
	Content
	Checks
	Database   types.String   `tfsdk:"database"`
	Name       types.String   `tfsdk:"name"`
	Rollout    types.String   `tfsdk:"rollout"`
	Exempt     types.Map      `tfsdk:"exempt"`
	Timeouts   timeouts.Value `tfsdk:"timeouts"`
	Rev        types.String   `tfsdk:"rev"`
	StagedCopy types.Bool     `tfsdk:"staged_copy"`
	Building   types.Map      `tfsdk:"building"`
}

func (m *model) managed() Managed {
	return Managed{
		Address:  resourceAddress,
		Database: m.Database.ValueString(),
		Name:     m.Name.ValueString(),
	}
}

// hasAddressOf reports whether a plan changes the state's document in place. The state may be nil.
func (m *model) hasAddressOf(state *model) bool {
	return state != nil && m.Database.Equal(state.Database) && m.Name.Equal(state.Name)
}

// desired returns what a plan writes. The content is the configuration's,
// since the plan's partitioned is filled in even where the document has no such option.
func (m *model) desired(ctx context.Context, config *model, diags *diag.Diagnostics) Desired {
	return Desired{
		Document: config.ToAPI(ctx, diags),
		Staged:   m.Rollout.ValueString() == StagedRollout,
		Checks:   m.Over(Checks{}),
	}
}

// fromAPI takes over the server's document. The content keeps its spelling for as long as
// it means the same, which takes all of its attributes and the database to tell.
func (m *model) fromAPI(
	ctx context.Context, stored rollout.Stored, databasePartitioned bool, diags *diag.Diagnostics,
) {
	imported := m.Rollout.IsNull()
	var applied designdoc.Document
	if !imported {
		applied = m.ToAPI(ctx, diags)
	}
	live := stored.Document().Beside(applied)
	switch {
	case !imported && designdoc.Equivalent(live, applied, databasePartitioned):
		// The content stands.
	case !m.JSON.IsNull(), imported && live.IsMango():
		m.Content = wholeFromAPI(live)
	default:
		m.Content = typedFromAPI(ctx, live, diags)
		m.Partitioned = partitionedFromAPI(live, databasePartitioned)
	}

	if imported {
		m.Rollout = types.StringValue(StagedRollout)
		m.Exempt = rules.ImportWaivers(m.Breaches(ctx, path.Empty(), diags))
	}
	m.Rev = types.StringValue(stored.Live.Rev())
	m.StagedCopy = types.BoolValue(stored.Staged.Exists())
}

// partitionedFromAPI returns whether a document is partitioned. It is null for one that CouchDB
// stores and Cloudant forbids: spelt out in generated configuration, that would not validate.
func partitionedFromAPI(live designdoc.Document, databasePartitioned bool) types.Bool {
	if databasePartitioned && len(live.CheckPartitioning(true)) > 0 {
		return types.BoolNull()
	}
	return types.BoolValue(live.Partitioned(databasePartitioned))
}

// matches reports whether a state's content means the same as a document.
func (m *model) matches(
	ctx context.Context, document designdoc.Document, database planned.Database, diags *diag.Diagnostics,
) bool {
	if m.Rev.IsNull() {
		return false // it was moved here, and has not been read yet
	}
	applied := m.ToAPI(ctx, diags)
	databasePartitioned := database.Partitioned
	if !database.Known {
		databasePartitioned = applied.Partitioned(false)
	}
	return designdoc.Equivalent(applied, document, databasePartitioned)
}

// planNoWrite completes the plan of a configuration that means the same as the state.
// Where Terraform allows, it keeps the state's spelling, and so plans no change at all.
func (m *model) planNoWrite(config, state *model, diags *diag.Diagnostics) {
	if config.setsSameAttributes(state.Content) {
		m.Content = state.Content
	} else {
		diags.Append(diagnose.Warning("The design document is only respelt: "+m.managed().String(),
			"%s already has this content. Only the state changes: nothing is written, and every index stays.",
			m.managed()))
	}

	m.Partitioned = types.BoolNull()
	if config.JSON.IsNull() {
		m.Partitioned = values.OrElse(config.Partitioned, state.Partitioned)
	}
	m.Rev = state.Rev
	m.StagedCopy = types.BoolValue(false)
}

// planWrite completes the plan of a new or changed document. state is nil for a new one.
func (m *model) planWrite(
	ctx context.Context, config, state *model, document designdoc.Document, database planned.Database,
) {
	switch {
	case !config.Partitioned.IsNull():
		m.Partitioned = config.Partitioned
	case !config.JSON.IsNull():
		m.Partitioned = types.BoolNull()
	case state != nil && database.Known && config.isKnown(ctx):
		m.Partitioned = types.BoolValue(document.Partitioned(database.Partitioned))
	default:
		m.Partitioned = types.BoolUnknown()
	}
	m.Rev = types.StringUnknown()
	m.StagedCopy = types.BoolValue(false)
}
