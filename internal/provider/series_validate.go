package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

func (r seriesResource) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := modelOf[seriesModel](ctx, req.Config)
	resp.Diagnostics.Append(config.checkNames(ctx)...)
	resp.Diagnostics.Append(config.checkExpiry()...)
	config.eachDesignDocument(ctx, func(name string, at path.Path, content designContent) {
		faults, _ := content.check(ctx, at)
		resp.Diagnostics.Append(faults...)
		if config.Indexes.Elements()[name] != nil {
			resp.Diagnostics.Append(invalid(at, fmt.Errorf("an index is named %q too, and needs that design document for itself; rename one of them", name))...)
		}
	})
	if isSet(config.Partitioned) {
		resp.Diagnostics.Append(config.checkPartitioning(ctx)...)
	}
	for name, index := range objectsOf[indexContent](ctx, config.Indexes) {
		resp.Diagnostics.Append(index.check(path.Root("indexes").AtMapKey(name))...)
	}
	if isSet(config.Security) {
		resp.Diagnostics.Append(objectOf[securityContent](ctx, config.Security).check(ctx, path.Root("security"))...)
	}
	resp.Diagnostics.Append(r.report(config.Exempt, config.breaches(ctx))...)
}

func (m *seriesModel) checkNames(ctx context.Context) (diags diag.Diagnostics) {
	if _, err := series.ParsePeriod(m.Period.ValueString()); err != nil || !m.isKnown(ctx) {
		return nil
	}
	naming, err := m.parse()
	if err != nil {
		if m.NameFormat.IsNull() || policy.ValidateDatabaseName(m.Prefix.ValueString()) != nil {
			return invalid(path.Root("prefix"), err)
		}
		return invalid(path.Root("name_format"), err)
	}
	for _, held := range stringsOf(m.Hold) {
		// A typo here would let the real member expire.
		if _, ok := naming.Parse(held); !ok {
			diags.Append(invalid(path.Root("hold"), fmt.Errorf("%q cannot be a member of this series; write the whole name, as in %q", held, sampleName(naming)))...)
		}
	}
	return diags
}

func (m *seriesModel) checkExpiry() diag.Diagnostics {
	archives := m.OnExpiry.ValueString() == string(series.Archive)
	switch {
	case isSet(m.Retain) && m.OnExpiry.IsNull():
		return invalid(path.Root("on_expiry"), errors.New(`retain is set, so say what happens to older members: set on_expiry to "archive", "delete" or "release"`))
	case archives && m.ArchiveURL.IsNull():
		return invalid(path.Root("archive_url"), errors.New(`on_expiry is "archive", so say where archives go, as in archive_url = "s3://backups/cloudant"`))
	case archives:
		return warnOfLocalDisk(m.ArchiveURL)
	default:
		return nil
	}
}

func warnOfLocalDisk(url types.String) (diags diag.Diagnostics) {
	if at, err := objectstore.ParseLocation(url.ValueString()); err == nil && at.IsLocal() {
		diags.AddAttributeWarning(path.Root("archive_url"), "Archives go to a local disk",
			"A CI runner's disk is not a safe place: it may be gone after the run. Use s3://, unless this folder is lasting storage.")
	}
	return diags
}

// checkPartitioning judges the content for the members that are yet to be made.
func (m *seriesModel) checkPartitioning(ctx context.Context) (diags diag.Diagnostics) {
	partitioned, total := m.Partitioned.ValueBool(), 0
	m.eachDesignDocument(ctx, func(_ string, at path.Path, content designContent) {
		if document := content.document(ctx); !content.Partitioned.IsUnknown() && !content.ExtraJSON.IsUnknown() {
			diags.Append(content.faults(at, document.CheckPartitioning(partitioned))...)
			if document.Partitioned(partitioned) {
				total += document.IndexCount()
			}
		}
	})
	for name, content := range objectsOf[indexContent](ctx, m.Indexes) {
		diags.Append(content.checkPartitioning(path.Root("indexes").AtMapKey(name), partitioned)...)
		if !content.Partitioned.IsUnknown() && content.index().IsPartitioned(partitioned) {
			total++
		}
	}
	if total > designdoc.MaxPartitionedIndexes && !diags.HasError() {
		diags = invalid(path.Root("partitioned"), fmt.Errorf("each member would have %d partitioned indexes, and Cloudant allows %d; give some of them partitioned = false", total, designdoc.MaxPartitionedIndexes))
	}
	return diags
}
