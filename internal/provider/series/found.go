package series

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// An import puts what the members share in the state, from which Terraform generates configuration.
// A configuration that was written by hand may lack it, and must then remove nothing. The provider
// is not called when an import with no change is applied, so it cannot remember which kind it was.
// The configuration itself says so: the import sets adopt_content, and only a generated one has it too.

// restoreNulls makes null again what the configuration leaves out. These attributes
// are computed only so that keepFound may fill them in.
func (m *model) restoreNulls(config *model) {
	if config.DesignDocuments.IsNull() {
		m.DesignDocuments = config.DesignDocuments
	}
	if config.Indexes.IsNull() {
		m.Indexes = config.Indexes
	}
	if config.Security.IsNull() {
		m.Security = config.Security
	}
	m.AdoptContent = config.AdoptContent
}

// keepFound returns the plan with the state's content wherever the configuration has none.
func (m model) keepFound(state *model) *model {
	if m.DesignDocuments.IsNull() {
		m.DesignDocuments = state.DesignDocuments
	}
	if m.Indexes.IsNull() {
		m.Indexes = state.Indexes
	}
	if m.Security.IsNull() {
		m.Security = state.Security
	}
	if m.AdoptContent.IsNull() {
		m.AdoptContent = state.AdoptContent
	}
	return &m
}

// disowns reports whether the state has imported content that the plan does not adopt.
func (m *model) disowns(state *model) bool {
	adopts := m.AdoptContent.ValueBool() || m.AdoptContent.IsUnknown()
	return state != nil && state.AdoptContent.ValueBool() && !adopts
}

// ownedOf returns the state with only the content that the plan may change or remove.
func (m *model) ownedOf(ctx context.Context, state *model) *model {
	if !m.disowns(state) {
		return state
	}
	owned := *state
	owned.DesignDocuments = restrict(ctx, state.DesignDocuments, m.DesignDocuments)
	owned.Indexes = restrict(ctx, state.Indexes, m.Indexes)
	if m.Security.IsNull() {
		owned.Security = m.Security
	}
	return &owned
}

// restrict returns the entries of found whose keys wanted has too.
func restrict(ctx context.Context, found, wanted types.Map) types.Map {
	entries := found.Elements()
	keys := wanted.Elements()
	maps.DeleteFunc(entries, func(key string, _ attr.Value) bool { return keys[key] == nil })
	if len(entries) == 0 {
		return types.MapNull(found.ElementType(ctx))
	}
	return types.MapValueMust(found.ElementType(ctx), entries)
}

// warnOfDisowned says that imported content leaves only the state, or returns nil.
func warnOfDisowned(state, owned *model) diag.Diagnostic {
	designs := nameset.Without(state.contentNames(), owned.contentNames())
	left := describeContent(designs, !state.Security.IsNull() && owned.Security.IsNull())
	if len(left) == 0 {
		return nil
	}
	return diagnose.Warning("Imported content stays on the members: "+state.Prefix.String(),
		"The import of %s found what the configuration lacks: %s. That leaves only the state. "+
			"The members keep it, and new members will not get it. "+
			"To remove it from the members instead, set adopt_content = true.",
		state.Prefix, diagnose.List(left))
}

// describeContent names design documents, and perhaps the access list, for a message.
func describeContent(designs []string, withSecurity bool) []string {
	var parts []string
	for _, name := range designs {
		parts = append(parts, designdoc.Prefix+name)
	}
	if withSecurity {
		parts = append(parts, "the access list")
	}
	return parts
}

// contentNames returns the names of the design documents, those of the indexes too.
func (m *model) contentNames() []string {
	names := slices.Collect(maps.Keys(m.DesignDocuments.Elements()))
	names = slices.AppendSeq(names, maps.Keys(m.Indexes.Elements()))
	slices.Sort(names)
	return names
}
