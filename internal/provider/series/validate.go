package series

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

var (
	errNoExpiry = errors.New("retain is set, so say what happens to older members: " +
		`set on_expiry to "archive", "delete" or "release"`)
	errNoArchiveURL = errors.New(`on_expiry is "archive", so say where archives go, ` +
		`as in archive_url = "s3://backups/cloudant"`)
)

func (r *seriesResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	diags := &resp.Diagnostics
	config := values.Decode[model](ctx, req.Config, diags)
	if diags.HasError() {
		return
	}
	diags.Append(config.checkNames(ctx)...)
	diags.Append(config.checkExpiry())
	diags.Append(config.checkContent(ctx)...)
	diags.Append(config.checkMinRowRatios(ctx)...)
	if values.IsSet(config.Partitioned) {
		diags.Append(config.checkPartitioning(ctx)...)
	}
	breaches := config.breaches(ctx, diags)
	diags.Append(r.reporter.Report(config.Exempt, rules.OwnedBy(config.Prefix.ValueString(), breaches))...)
}

// checkNames refuses a naming whose names are not valid, and a hold or a restore that is not one of them.
func (m *model) checkNames(ctx context.Context) diag.Diagnostics {
	_, err := series.ParsePeriod(m.Period.ValueString())
	if err != nil || !m.namingIsKnown(ctx) {
		return nil // the period has a validator of its own
	}
	naming, err := m.parseNaming()
	if err != nil {
		at := path.Root("name_format")
		if m.NameFormat.IsNull() || policy.ValidateDatabaseName(m.Prefix.ValueString()) != nil {
			at = path.Root("prefix")
		}
		return diag.Diagnostics{diagnose.Invalid(at, err)}
	}

	var diags diag.Diagnostics
	checkMember := func(name string, at path.Path) {
		if _, ok := naming.Parse(name); !ok {
			err := fmt.Errorf("%q cannot be a member of this series; write the whole name, as in %q",
				name, sampleName(naming))
			diags.Append(diagnose.Invalid(at, err))
		}
	}
	for _, held := range values.Strings(m.Hold) {
		checkMember(held, path.Root("hold")) // a typo here would let the real member expire
	}
	for _, restored := range slices.Sorted(maps.Keys(m.RestoreFrom.Elements())) {
		checkMember(restored, restorePath(restored))
	}
	return diags
}

// checkExpiry requires retain, on_expiry and archive_url to go together. It returns nil if they do.
func (m *model) checkExpiry() diag.Diagnostic {
	switch {
	case values.IsSet(m.Retain) && m.OnExpiry.IsNull():
		return diagnose.Invalid(path.Root("on_expiry"), errNoExpiry)
	case m.expiry() != series.Archive:
		return nil
	case m.ArchiveURL.IsNull():
		return diagnose.Invalid(path.Root("archive_url"), errNoArchiveURL)
	default:
		return attribute.WarnOfLocalDisk(path.Root("archive_url"), m.ArchiveURL)
	}
}

// checkContent returns the faults of the design documents, the indexes and the access list.
func (m *model) checkContent(ctx context.Context) diag.Diagnostics {
	var diags diag.Diagnostics
	documents := m.designDocuments(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		_, faults := documents[name].Check(ctx, designDocumentPath(name))
		diags.Append(faults...)
		if _, taken := m.Indexes.Elements()[name]; taken {
			err := fmt.Errorf("an index is named %q too, and needs that design document for itself; "+
				"rename one of them", name)
			diags.Append(diagnose.Invalid(designDocumentPath(name), err))
		}
	}

	diags.Append(m.checkIndexes(ctx)...)

	if values.IsSet(m.Security) {
		access := values.DecodeObject[security.Content](ctx, m.Security, &diags)
		diags.Append(access.Check(ctx, path.Root("security"))...)
	}
	return diags
}

// checkPartitioning returns the content's faults in the members that are yet to be made.
func (m *model) checkPartitioning(ctx context.Context) diag.Diagnostics {
	var diags diag.Diagnostics
	partitioned := m.Partitioned.ValueBool()
	partitionedIndexes := 0

	documents := m.designDocuments(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		content := documents[name]
		diags.Append(content.CheckPartitioning(ctx, designDocumentPath(name), partitioned)...)
		document := content.ToAPI(ctx, &diags)
		if content.PartitioningIsKnown() && document.Partitioned(partitioned) {
			partitionedIndexes += document.IndexCount()
		}
	}

	indexes := m.indexes(ctx, &diags)
	for _, name := range slices.Sorted(maps.Keys(indexes)) {
		content := indexes[name]
		diags.Append(content.CheckPartitioning(indexPath(name), partitioned)...)
		if !content.Partitioned.IsUnknown() && content.ToAPI().IsPartitioned(partitioned) {
			partitionedIndexes++
		}
	}

	if partitionedIndexes > designdoc.MaxPartitionedIndexes && !diags.HasError() {
		err := fmt.Errorf("each member would have %d partitioned indexes, and Cloudant allows %d; "+
			"give some of them partitioned = false", partitionedIndexes, designdoc.MaxPartitionedIndexes)
		diags.Append(diagnose.Invalid(path.Root("partitioned"), err))
	}
	return diags
}

// breaches returns the breaches of the rules by the members' names and design documents.
func (m *model) breaches(ctx context.Context, diags *diag.Diagnostics) []rules.Breach {
	var breaches []rules.Breach
	naming, err := m.parseNaming()
	if err == nil && m.namingIsKnown(ctx) {
		breaches = rules.Breaches(path.Root("prefix"), "", policy.CheckDatabaseName(sampleName(naming)))
	}
	documents := m.designDocuments(ctx, diags)
	for _, name := range slices.Sorted(maps.Keys(documents)) {
		breaches = append(breaches, documents[name].Breaches(ctx, designDocumentPath(name), diags)...)
	}
	return append(breaches, m.indexBreaches(ctx, diags)...)
}

func designDocumentPath(name string) path.Path {
	return path.Root("design_documents").AtMapKey(name)
}

func indexPath(name string) path.Path {
	return path.Root("indexes").AtMapKey(name)
}
