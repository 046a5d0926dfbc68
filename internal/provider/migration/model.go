package migration

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/usertext"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_migration",
	Parts:    []address.Part{{Attribute: "name"}},
}

var (
	sourcesPath          = path.Root("sources")
	targetsPath          = path.Root("targets")
	placePath            = path.Root("place")
	transformPath        = path.Root("transform")
	attachmentsURLPath   = path.Root("attachments_url")
	attachmentsFieldPath = path.Root("attachments_field")
	phasePath            = path.Root("phase")
	archiveURLPath       = path.Root("archive_url")
)

type model struct {
	Name               types.String   `tfsdk:"name"`
	Sources            types.Set      `tfsdk:"sources"`
	Targets            types.Set      `tfsdk:"targets"`
	Place              types.String   `tfsdk:"place"`
	Transform          types.String   `tfsdk:"transform"`
	ResolveConflicts   types.Bool     `tfsdk:"resolve_conflicts"`
	AttachmentsURL     types.String   `tfsdk:"attachments_url"`
	AttachmentsField   types.String   `tfsdk:"attachments_field"`
	Phase              types.String   `tfsdk:"phase"`
	ArchiveURL         types.String   `tfsdk:"archive_url"`
	SkipLateWrites     types.Set      `tfsdk:"skip_late_writes"`
	AllowChangedAccess types.Bool     `tfsdk:"allow_changed_access"`
	Timeouts           timeouts.Value `tfsdk:"timeouts"`
	Copied             types.Int64    `tfsdk:"copied"`
	Skipped            types.Int64    `tfsdk:"skipped"`
	Written            types.Int64    `tfsdk:"written"`
	ResolvedConflicts  types.Int64    `tfsdk:"resolved_conflicts"`
	DroppedAttachments types.Int64    `tfsdk:"dropped_attachments"`
	Fenced             types.Map      `tfsdk:"fenced"`
	LargestPartitions  types.List     `tfsdk:"largest_partitions"`
	ProviderSettings   types.Object   `tfsdk:"provider_settings"`
}

type partitionModel struct {
	Database  string `tfsdk:"database"`
	Key       string `tfsdk:"key"`
	Documents int64  `tfsdk:"documents"`
	Bytes     int64  `tfsdk:"bytes"`
}

// phase is noPhase for a migration that does not exist yet.
func (m *model) phase() phase {
	if m == nil {
		return noPhase
	}
	return phase(m.Phase.ValueString())
}

func (m *model) sources() []string { return slices.Sorted(slices.Values(values.Strings(m.Sources))) }

func (m *model) targets() []string { return slices.Sorted(slices.Values(values.Strings(m.Targets))) }

// recipe is the same however it is spelt, since another one starts the copy again.
func (m *model) recipe() migration.Recipe {
	recipe := migration.Recipe{
		Place:            cleanScript(m.Place),
		Transform:        cleanScript(m.Transform),
		ResolveConflicts: m.ResolveConflicts.ValueBool(),
	}
	if folder, err := objectstore.ParseLocation(m.AttachmentsURL.ValueString()); err == nil {
		recipe.AttachmentsURL = folder.String()
		recipe.AttachmentsField = cmp.Or(m.AttachmentsField.ValueString(), defaultAttachmentsField)
	}
	return recipe
}

func (m *model) isRecipeKnown(ctx context.Context) bool {
	return values.AllKnown(ctx, m.Place, m.Transform, m.ResolveConflicts, m.AttachmentsURL, m.AttachmentsField)
}

func cleanScript(script types.String) string {
	source := usertext.Decode(script.ValueString())
	return strings.TrimSpace(strings.ReplaceAll(source, "\r\n", "\n"))
}

func (m *model) fenced() []string { return slices.Sorted(maps.Keys(m.Fenced.Elements())) }

// mayBeFenced returns the sources that this migration has to do with. Before
// a cutover was applied, one that was killed may have fenced any of them.
func (m *model) mayBeFenced() []string {
	if m.phase().isCutOver() && values.IsSet(m.Fenced) {
		return m.fenced()
	}
	return m.sources()
}

func (m *model) object() lifecycle.Object {
	return lifecycle.Object{
		Address: resourceAddress,
		Lock:    lifecycle.MigrationLock(),
		Subject: m.Name.ValueString(),
		Uses:    slices.Concat(m.mayBeFenced(), m.targets()),
	}
}

func (m *model) fromResult(ctx context.Context, result migration.Result, diags *diag.Diagnostics) {
	m.Fenced = values.StringMap(nil)
	if m.phase() == cutoverPhase {
		creationOf := func(source migration.SourceRecord) string { return source.CreationID }
		m.Fenced = values.StringMap(values.ConvertMap(result.Record.Sources, creationOf))
	}
	m.countsFrom(ctx, result, diags)
}

func (m *model) countsFrom(ctx context.Context, result migration.Result, diags *diag.Diagnostics) {
	m.Copied = types.Int64Value(result.Copied)
	m.Skipped = types.Int64Value(result.Skipped)
	m.Written = types.Int64Value(result.Written)
	m.ResolvedConflicts = types.Int64Value(result.ResolvedConflicts)
	m.DroppedAttachments = types.Int64Value(result.DroppedAttachments)
	partitions := []partitionModel{}
	for _, largest := range result.Partitions.Largest {
		partitions = append(partitions, partitionModel(largest))
	}
	m.LargestPartitions = values.Encode[types.List](ctx, partitionsAttribute().GetType(), partitions, diags)
}

func (m *model) forgetCounts(ctx context.Context) {
	m.Copied = types.Int64Unknown()
	m.Skipped = types.Int64Unknown()
	m.Written = types.Int64Unknown()
	m.ResolvedConflicts = types.Int64Unknown()
	m.DroppedAttachments = types.Int64Unknown()
	m.LargestPartitions = types.ListUnknown(m.LargestPartitions.ElementType(ctx))
}

func (m *model) forgetResult(ctx context.Context) {
	m.forgetCounts(ctx)
	m.Fenced = types.MapUnknown(types.StringType)
	if m.phase() == copyPhase {
		m.Fenced = values.StringMap(nil)
	}
}

func (m *model) keepCounts(state *model) {
	m.Copied = state.Copied
	m.Skipped = state.Skipped
	m.Written = state.Written
	m.ResolvedConflicts = state.ResolvedConflicts
	m.DroppedAttachments = state.DroppedAttachments
	m.LargestPartitions = state.LargestPartitions
}

func (m *model) keepResult(state *model) {
	m.keepCounts(state)
	m.Fenced = state.Fenced
}

// check finds the faults that need no server and no state.
func (m *model) check() diag.Diagnostics {
	var diags diag.Diagnostics
	sources := m.sources()
	both := slices.DeleteFunc(m.targets(), func(name string) bool { return !slices.Contains(sources, name) })
	if len(both) > 0 {
		diags.Append(diagnose.Invalid(targetsPath, fmt.Errorf("a database cannot be both a source and a target, "+
			"as %s would be; take it out of sources, or create a new target", diagnose.List(both))))
	}
	if m.Place.IsNull() && m.Transform.IsNull() && len(m.targets()) > 1 {
		diags.Append(diagnose.Invalid(placePath, errors.New("with several targets, place must choose one for each "+
			"document; add a function that returns { database: ... }")))
	}
	if values.IsSet(m.Place) && values.IsSet(m.Transform) {
		diags.Append(diagnose.Invalid(transformPath, errors.New("it stands in for place, so they cannot both be set; "+
			"remove place, and have transform return each id and database")))
	}
	if values.IsSet(m.AttachmentsField) && m.AttachmentsURL.IsNull() {
		diags.Append(diagnose.Invalid(attachmentsFieldPath, errors.New("it lists attachments that have moved, and none will; "+
			`set attachments_url, as in "s3://files/shop", or remove it`)))
	}
	if m.phase() == retirePhase && m.ArchiveURL.IsNull() {
		diags.Append(diagnose.Invalid(archiveURLPath, errors.New("retire deletes the sources only by way of an archive; "+
			`set archive_url, as in "s3://backups/cloudant"`)))
	}
	return diags
}
