package index

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	design "terraform-provider-cloudant/internal/provider/designdoc"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/rollout"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_index",
	Parts: []address.Part{
		address.DatabasePart(),
		design.NamePart("design_document"),
		{Attribute: "name", Check: attribute.NotEmpty},
	},
}

type model struct {
	Content
	Database       types.String   `tfsdk:"database"`
	DesignDocument types.String   `tfsdk:"design_document"`
	Name           types.String   `tfsdk:"name"`
	WaitForBuild   types.Bool     `tfsdk:"wait_for_build"`
	Rollout        types.String   `tfsdk:"rollout"`
	StagedCopy     types.Bool     `tfsdk:"staged_copy"`
	Building       types.Map      `tfsdk:"building"`
	Exempt         types.Map      `tfsdk:"exempt"`
	Timeouts       timeouts.Value `tfsdk:"timeouts"`
}

func (m *model) location() rollout.Index {
	return rollout.Index{
		Database:       m.Database.ValueString(),
		DesignDocument: m.DesignDocument.ValueString(),
		Name:           m.Name.ValueString(),
	}
}

// isStaged is true for a null rollout, which has no default so that an older state needs no update.
func (m *model) isStaged() bool {
	return m.Rollout.IsNull() || m.Rollout.ValueString() == design.StagedRollout
}

// change returns what brings the server to the model.
func (m *model) change() rollout.IndexChange {
	return rollout.IndexChange{
		Index:   m.location(),
		Desired: m.ToAPIUnder(m.Exempt),
		Staged:  m.isStaged(),
	}
}

func (m *model) designDocumentID() string {
	return designdoc.Prefix + m.DesignDocument.ValueString()
}

// object describes the index to the gate. Its lock is that of the whole design
// document, since the server fails concurrent changes to the indexes in one.
func (m *model) object() lifecycle.Object {
	database := m.Database.ValueString()
	return lifecycle.Object{
		Address:        resourceAddress,
		Database:       database,
		DesignDocument: m.DesignDocument.ValueString(),
		Lock:           lifecycle.DocumentLock(database, m.designDocumentID()),
		Subject:        fmt.Sprintf("index %s %s", m.DesignDocument, m.Name),
	}
}

// describe names the index in a message.
func (m *model) describe() string {
	return fmt.Sprintf("index %s in %s", m.Name, m.Database)
}

func (m *model) alreadyExists() error {
	at := m.location()
	situation := "the " + m.describe() + " already exists with another definition"
	return resourceAddress.AlreadyExists(situation, at.Database, at.DesignDocument, at.Name)
}

// twinExists gives the import block of an index that this one would only repeat.
func (m *model) twinExists(twin *rollout.Twin) error {
	situation := fmt.Sprintf("the index %q of %s has the same fields",
		twin.Name, designdoc.Describe(twin.Database, twin.DesignDocument))
	return resourceAddress.AlreadyExists(situation, twin.Database, twin.DesignDocument, twin.Name)
}

// isIn reports whether a design document has the index with the model's definition.
func (m *model) isIn(live cloudant.Document, databasePartitioned bool) bool {
	stored, exists := m.location().In(live)
	return exists && stored.Equivalent(m.ToAPI(), databasePartitioned)
}

// fromStored takes over what the server has. It reports false if that lacks the index.
func (m *model) fromStored(stored rollout.Stored, databasePartitioned bool) bool {
	at := m.location()
	index, exists := at.In(stored.Live)
	if exists {
		m.fromAPI(index, databasePartitioned)
		m.StagedCopy = types.BoolValue(at.HasStagedCopy(stored))
	}
	return exists
}

// fromAPI takes over the server's index, unless the content already means the same.
func (m *model) fromAPI(stored mango.Index, databasePartitioned bool) {
	imported := m.WaitForBuild.IsNull()
	if imported {
		m.WaitForBuild = types.BoolValue(false)
		m.Exempt = types.MapNull(types.StringType)
		m.Content = contentFromAPI(stored, databasePartitioned)
	}
	if stored.Equivalent(m.ToAPI(), databasePartitioned) {
		return
	}

	drifted := contentFromAPI(stored, databasePartitioned)
	if request, ok := m.request(); ok {
		request.Index = stored
		drifted = contentFromRequest(request, databasePartitioned)
	}
	drifted.Serves = m.Serves
	m.Content = drifted
}

// planDefaults fills in what the configuration leaves out. state is nil for a new index.
func (m *model) planDefaults(config, state *model, database planned.Database) {
	m.planAddress(config, state == nil)
	m.StagedCopy = types.BoolValue(false)
	if state == nil {
		return
	}
	if state.StagedCopy.IsNull() {
		m.StagedCopy = state.StagedCopy // an older state, not yet refreshed
	}
	if !config.Partitioned.IsNull() {
		return
	}
	switch given := config.ToAPI().Partitioned; {
	case config.JSON.IsUnknown():
		m.Partitioned = types.BoolUnknown()
	case given != nil:
		m.Partitioned = types.BoolValue(*given)
	case database.Known:
		m.Partitioned = types.BoolValue(database.Partitioned)
	default:
		m.Partitioned = state.Partitioned
	}
}
