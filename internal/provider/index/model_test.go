package index

import (
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/values"
)

func jsonIndex(fields ...string) mango.Index {
	index := mango.NewIndex(mango.JSONIndex)
	index.Fields = fields
	return index
}

func TestImportMeansWhatTheServerHas(t *testing.T) {
	partial := jsonIndex("b", "a")
	partial.Descending = true
	partial.Selector = jsontype.FromText(`{"type":"order"}`).Object()
	partial.Partitioned = new(false)

	tests := map[string]mango.Index{
		"json":                           jsonIndex("b", "a"),
		"global, partial and descending": partial,
		"text of every field":            mango.NewIndex(mango.TextIndex),
		"text with no default": {
			Type:                 mango.TextIndex,
			Fields:               []string{"note", "total"},
			FieldTypes:           map[string]string{"total": "number"},
			DefaultAnalyzer:      "english",
			DefaultFieldAnalyzer: "french",
		},
	}
	for name, stored := range tests {
		t.Run(name, func(t *testing.T) {
			var m model

			m.fromAPI(stored, true)

			if got := m.ToAPI(); !got.Equivalent(stored, true) {
				t.Errorf("got %+v, want %+v", got, stored)
			}
			if diags := m.Check(t.Context(), path.Empty()); diags.HasError() {
				t.Errorf("generated configuration would not validate: %v", diags)
			}
		})
	}
}

func TestImportLeavesDefaultsNull(t *testing.T) {
	content := contentFromAPI(mango.NewIndex(mango.TextIndex), false)

	for name, value := range content.textOptions() {
		if !value.IsNull() {
			t.Errorf("%s is %s", name, value)
		}
	}
}

func TestRefreshKeepsASpeltOutDefaultUntilTheIndexDrifts(t *testing.T) {
	m := model{
		Content: Content{
			Type:            types.StringValue(mango.TextIndex),
			DefaultAnalyzer: types.StringValue("keyword"),
		},
		WaitForBuild: types.BoolValue(true),
	}
	stored := mango.NewIndex(mango.TextIndex)

	m.fromAPI(stored, false)
	if m.DefaultAnalyzer.ValueString() != "keyword" {
		t.Errorf("default_analyzer became %s", m.DefaultAnalyzer)
	}

	stored.DefaultAnalyzer = "english"
	m.fromAPI(stored, false)
	if m.DefaultAnalyzer.ValueString() != "english" || !m.WaitForBuild.ValueBool() {
		t.Errorf("default_analyzer is %s and wait_for_build is %s", m.DefaultAnalyzer, m.WaitForBuild)
	}
}

func TestNewIndexGetsADesignDocumentOfItsName(t *testing.T) {
	config := model{Name: types.StringValue("open")}
	plan := config

	plan.planDefaults(&config, nil, planned.Database{})

	if !plan.DesignDocument.Equal(config.Name) {
		t.Errorf("design_document is %s", plan.DesignDocument)
	}
}

func TestOmittedPartitionedFollowsTheDatabaseOnceThatIsKnown(t *testing.T) {
	state := model{Content: Content{Partitioned: types.BoolValue(false)}}
	tests := map[planned.Database]bool{
		{}:                               false,
		{Known: true, Partitioned: true}: true,
	}
	for database, want := range tests {
		var plan model

		plan.planDefaults(&model{}, &state, database)

		if !plan.Partitioned.Equal(types.BoolValue(want)) {
			t.Errorf("in %+v, partitioned is %s", database, plan.Partitioned)
		}
	}
}

func TestSiblingsShareALockButNotAClaim(t *testing.T) {
	first := model{
		Database:       types.StringValue("orders"),
		DesignDocument: types.StringValue("shared"),
		Name:           types.StringValue("a"),
	}
	second := first
	second.Name = types.StringValue("b")

	if first.object().Lock != second.object().Lock {
		t.Error("the indexes of one design document do not take turns")
	}
	// Claims on servers hold this text.
	if got := second.object().Subject; got != `index "shared" "b"` {
		t.Errorf("the subject is %s", got)
	}
}

func TestCheckPointsAtWhatDoesNotSuitTheType(t *testing.T) {
	text := types.StringValue(mango.TextIndex)
	fields := values.StringList([]string{"note"})
	fieldTypes := values.StringMap(map[string]string{"total": "number"})
	tests := map[string]struct {
		content Content
		want    []string
	}{
		"json with no fields": {want: []string{"fields"}},
		"json with text options": {
			content: Content{Fields: fields, FieldTypes: fieldTypes, IndexArrayLengths: types.BoolValue(true)},
			want:    []string{"field_types", "index_array_lengths"},
		},
		"text with a direction": {
			content: Content{Type: text, Direction: types.StringValue(descending)},
			want:    []string{"direction"},
		},
		"text that types another field": {
			content: Content{Type: text, Fields: fields, FieldTypes: fieldTypes},
			want:    []string{"field_types"},
		},
		"text with unknown fields": {
			content: Content{Type: text, Fields: types.ListUnknown(types.StringType), FieldTypes: fieldTypes},
		},
		"unknown type": {content: Content{Type: types.StringUnknown()}},
	}
	for name, test := range tests {
		var got []string
		for _, problem := range test.content.Check(t.Context(), path.Empty()) {
			got = append(got, problem.(diag.DiagnosticWithPath).Path().String())
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got errors at %q, want %q", name, got, test.want)
		}
	}
}
