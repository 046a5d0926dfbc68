package series

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/members"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/index"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/security"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/series"
)

// loadImport fills in a model that has only the address.
func loadImport(ctx context.Context, client *cloudant.Client, m *model, now time.Time, diags *diag.Diagnostics) error {
	naming, err := m.parseNaming()
	if err != nil {
		return err
	}
	all, err := client.KnownDatabases(ctx)
	if err != nil {
		return err
	}
	names := naming.Members(all)
	if len(names) == 0 {
		return fmt.Errorf("no database has a name like %q; "+
			"check the prefix and the period, or add the name_format to the id", sampleName(naming))
	}

	partitioned, err := client.IsPartitioned(ctx, names[len(names)-1])
	var shared members.Shared
	if err == nil {
		shared, err = members.FindShared(ctx, client, names)
	}
	if cloudant.IsNotFound(err) {
		// A member's "not found" is not the series'.
		return fmt.Errorf("a database like %q was deleted just now; import again", sampleName(naming))
	}
	if err != nil {
		return err
	}
	m.Partitioned = types.BoolValue(partitioned)
	m.fillContent(ctx, shared.Content, diags)
	m.fillDefaults(ctx, names, now, diags)
	diags.Append(warnOfUneven(m, shared))
	return nil
}

// isImport reports whether the state has only the address.
func (m *model) isImport() bool {
	return m.ForceDestroy.IsNull()
}

// fillDefaults gives an imported series its members and the default settings, with which nothing expires.
func (m *model) fillDefaults(ctx context.Context, names []string, now time.Time, diags *diag.Diagnostics) {
	m.windowModel = newWindow(m.naming(), names, now)
	m.OutOfSync = values.StringMap(nil)
	m.Ahead = types.Int64Value(importedAhead(m.naming(), names, now))
	m.UpdateScope = types.StringValue(scopeAll)
	m.Rollout = types.StringValue(design.StagedRollout)
	m.AdoptExisting = types.BoolValue(false)
	m.ForceDestroy = types.BoolValue(false)
	m.Exempt = rules.ImportWaivers(m.breaches(ctx, diags))
}

// importedAhead is 0 for a series whose databases are made as their periods begin,
// so that its generated configuration creates none.
func importedAhead(naming series.Naming, names []string, now time.Time) int64 {
	current := naming.Period.Box(now)
	if slices.Contains(names, naming.Name(current)) && !slices.Contains(names, naming.Name(current+1)) {
		return 0
	}
	return defaultAhead
}

// fillContent gives an imported series what its members share.
func (m *model) fillContent(ctx context.Context, shared members.Content, diags *diag.Diagnostics) {
	documents := values.ConvertMap(shared.DesignDocuments, func(document designdoc.Document) designModel {
		return designModel{Content: design.SharedContent(ctx, document, diags)}
	})
	indexes := values.ConvertMap(shared.Indexes, index.SharedContent)
	m.DesignDocuments = values.Encode[types.Map](ctx, m.DesignDocuments.Type(ctx), documents, diags)
	m.Indexes = values.Encode[types.Map](ctx, m.Indexes.Type(ctx), indexes, diags)
	if shared.Security != nil {
		access := security.SharedContent(ctx, *shared.Security, diags)
		m.Security = values.Encode[types.Object](ctx, m.Security.Type(ctx), access, diags)
	}
	if len(documents) > 0 || len(indexes) > 0 || shared.Security != nil {
		m.AdoptContent = types.BoolValue(true)
	}
}

// warnOfUneven names what an import left out because the members differ in it, or returns nil.
func warnOfUneven(m *model, shared members.Shared) diag.Diagnostic {
	uneven := describeContent(shared.Uneven, shared.UnevenSecurity)
	if len(uneven) == 0 {
		return nil
	}
	return diagnose.Warning("The members of a series differ: "+m.Prefix.String(),
		"The members of %s do not all agree with the newest in %s. The import leaves that out, "+
			"so new members will not get it. Add what they need to the series' configuration; "+
			`with update_scope = %q, past members keep the design documents that they have.`,
		m.Prefix, strings.Join(uneven, ", "), scopeCurrentAndFuture)
}
