package database

import (
	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/rules"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_database",
	Parts: []address.Part{
		{Attribute: "name", Check: policy.ValidateDatabaseName},
	},
}

type model struct {
	Name             types.String   `tfsdk:"name"`
	Partitioned      types.Bool     `tfsdk:"partitioned"`
	Shards           types.Int64    `tfsdk:"shards"`
	ForceDestroy     types.Bool     `tfsdk:"force_destroy"`
	ArchiveOnDestroy types.String   `tfsdk:"archive_on_destroy"`
	RestoreFrom      types.String   `tfsdk:"restore_from"`
	Placement        types.String   `tfsdk:"placement"`
	Exempt           types.Map      `tfsdk:"exempt"`
	Timeouts         timeouts.Value `tfsdk:"timeouts"`
	CreationID       types.String   `tfsdk:"creation_id"`
	Fenced           types.Bool     `tfsdk:"fenced"`
	URL              types.String   `tfsdk:"url"`
	ProviderSettings types.Object   `tfsdk:"provider_settings"`
}

func (m *model) object() lifecycle.Object {
	name := m.Name.ValueString()
	return lifecycle.Object{
		Address:  resourceAddress,
		Database: name,
		Lock:     lifecycle.DatabaseLock(name),
		Contents: lifecycle.Contents{
			Databases:    []string{name},
			ForceDestroy: m.ForceDestroy.ValueBool(),
			ArchiveURL:   m.ArchiveOnDestroy.ValueString(),
		},
		Creations: map[string]cloudant.Creation{name: {ID: m.CreationID.ValueString()}},
	}
}

// intentFor says what the plan does with the state's database.
func (m *model) intentFor(state *model) lifecycle.Intent {
	names := []string{state.Name.ValueString()}
	if m.Name.Equal(state.Name) {
		return lifecycle.Intent{Keeps: names}
	}
	return lifecycle.Intent{Destroys: names}
}

// isImport reports whether the state has only the address.
func (m *model) isImport() bool { return m.ForceDestroy.IsNull() }

// fromAPI takes over the server's settings. After an import it also fills in the defaults.
func (m *model) fromAPI(info cloudant.Database, url string) {
	m.URL = types.StringValue(url)
	m.Partitioned = types.BoolValue(info.Props.Partitioned)
	m.Shards = types.Int64Value(info.Cluster.Shards)
	m.CreationID = types.StringValue(info.CreationID)

	if m.isImport() {
		m.ForceDestroy = types.BoolValue(false)
		m.Exempt = rules.ImportWaivers(m.breaches())
	}
}

// layout returns the settings to create the database with. What is unknown is left to the server.
func (m *model) layout() cloudant.Layout {
	return cloudant.Layout{
		Partitioned: m.Partitioned.ValueBool(),
		Shards:      m.Shards.ValueInt64(),
	}
}

// layoutChanges returns the attributes of the layout that differ from the state's.
// Just after a move without a refresh, the state has no layout, and so nothing differs.
func (m *model) layoutChanges(state *model) path.Paths {
	var changes path.Paths
	if !state.Partitioned.IsNull() && !m.Partitioned.Equal(state.Partitioned) {
		changes.Append(path.Root("partitioned"))
	}
	if !state.Shards.IsNull() && !m.Shards.Equal(state.Shards) {
		changes.Append(path.Root("shards"))
	}
	return changes
}

func (m *model) breaches() []rules.Breach {
	return rules.Breaches(path.Root("name"), "", policy.CheckDatabaseName(m.Name.ValueString()))
}

// growth returns what creating the database, in place of the replaced ones, does to the account.
func (m *model) growth(replaced []string) rules.Growth {
	entry := policy.TallyEntry{Deletes: replaced}
	if name := m.Name.ValueString(); name != "" {
		entry.Key = name
		entry.Creates = []string{name}
	} else {
		entry.Unnamed = 1
	}
	return rules.Growth{
		TallyEntry: entry,
		At:         path.Root("name"),
		Exempt:     m.Exempt,
	}
}
