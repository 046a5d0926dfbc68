package designdoc

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

const (
	totalsJSON = `{"views":{"totals":{"map":"function (doc) { emit(doc.type); }","reduce":"_count"}}}`
	mangoJSON  = `{"language":"query","views":{"i":{"map":{"fields":{"b":"asc","a":"asc"}}}}}`
)

func parse(t *testing.T, text string) jsonvalue.Value {
	t.Helper()
	value, err := jsonvalue.ParseObject(text)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// stored returns a design document as the server has it, at revision 1-a.
func stored(t *testing.T, text string) rollout.Stored {
	t.Helper()
	value := parse(t, text).With("_rev", jsonvalue.NewString("1-a"))
	return rollout.Stored{Live: cloudant.Document{Value: value}}
}

// noErrors returns diagnostics that fail the test if they end up with an error.
func noErrors(t *testing.T) *diag.Diagnostics {
	t.Helper()
	diags := &diag.Diagnostics{}
	t.Cleanup(func() {
		if diags.HasError() {
			t.Error(*diags)
		}
	})
	return diags
}

func imported(t *testing.T, text string, databasePartitioned bool) *model {
	t.Helper()
	m := &model{}
	m.fromAPI(t.Context(), stored(t, text), databasePartitioned, noErrors(t))
	return m
}

// typed returns the content of a configuration that spells a document in attributes.
func typed(t *testing.T, text string) Content {
	t.Helper()
	return typedFromAPI(t.Context(), designdoc.New(parse(t, text)), noErrors(t))
}

func whole(text string) Content {
	return Content{JSON: jsontype.FromText(text)}
}

func applied(content Content) *model {
	return &model{
		Content: content,
		Rollout: types.StringValue(StagedRollout),
		Rev:     types.StringValue("1-a"),
	}
}

func TestImportMeansWhatTheServerHas(t *testing.T) {
	tests := map[string]struct {
		document string
		extra    string
		isWhole  bool
	}{
		"empty": {document: `{}`},
		"views": {document: totalsJSON},
		"every attribute": {
			document: `{
				"views": {"lib": {"one": "exports.n = 1;"}, "v": {"map": "function (doc) {}"}},
				"indexes": {"s": {"index": "function (doc) {}", "analyzer": {"name": "perfield", "default": "english"}}},
				"filters": {"f": "function () {}"},
				"validate_doc_update": "function () {}",
				"autoupdate": false
			}`,
		},
		"fields with no attribute": {
			document: `{"owner":"sales","options":{"partitioned":false,"local_seq":true}}`,
			extra:    `{"owner":"sales","options":{"local_seq":true}}`,
		},
		"Mango indexes": {document: mangoJSON, isWhole: true},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			m := imported(t, test.document, false)

			got := m.ToAPI(t.Context(), noErrors(t))
			if !designdoc.Equivalent(got, designdoc.New(parse(t, test.document)), false) {
				t.Errorf("the document became %s", got.Body)
			}
			if m.ExtraJSON.ValueString() != test.extra || values.IsSet(m.JSON) != test.isWhole {
				t.Errorf("extra_json is %s and json is %s", m.ExtraJSON, m.JSON)
			}
			if m.Rev.ValueString() != "1-a" || m.Rollout.ValueString() != StagedRollout {
				t.Errorf("rev is %s and rollout is %s", m.Rev, m.Rollout)
			}
			if _, faults := m.Check(t.Context(), path.Empty()); faults.HasError() {
				t.Errorf("generated configuration would not validate: %v", faults)
			}
		})
	}
}

func TestImportWaivesACustomReduce(t *testing.T) {
	m := imported(t, `{"views":{"v":{"map":"function (doc) {}","reduce":"function (k, v) { return 1; }"}}}`, false)

	if !hasKey(m.Exempt, string(policy.CustomReduce)) {
		t.Errorf("exempt is %s", m.Exempt)
	}
}

func TestImportSpellsOutPartitionedOnlyIfThatValidates(t *testing.T) {
	if m := imported(t, totalsJSON, true); !m.Partitioned.ValueBool() {
		t.Errorf("with views, partitioned is %s", m.Partitioned)
	}
	if m := imported(t, `{"validate_doc_update":"function () {}"}`, true); !m.Partitioned.IsNull() {
		t.Errorf("with a validator, partitioned is %s", m.Partitioned)
	}
}

func TestRefreshKeepsASpellingThatMeansTheSame(t *testing.T) {
	m := applied(Content{Validator: types.StringValue("\uFEFFfunction () {\r\n}\r\n")})
	before := m.Validator

	m.fromAPI(t.Context(), stored(t, `{"validate_doc_update":"function () {\n}"}`), false, noErrors(t))

	if !m.Validator.Equal(before) {
		t.Errorf("validate_doc_update became %s", m.Validator)
	}
}

func TestRefreshShowsDriftInTheFormThatWasConfigured(t *testing.T) {
	const edited = `{"owner":"sales"}`

	m := applied(whole(totalsJSON))
	m.fromAPI(t.Context(), stored(t, edited), false, noErrors(t))
	if m.JSON.ValueString() != edited || !m.ExtraJSON.IsNull() {
		t.Errorf("whole: json is %s and extra_json is %s", m.JSON, m.ExtraJSON)
	}

	m = applied(typed(t, totalsJSON))
	m.fromAPI(t.Context(), stored(t, edited), false, noErrors(t))
	if m.ExtraJSON.ValueString() != edited || !m.JSON.IsNull() || !m.Views.IsNull() {
		t.Errorf("typed: extra_json is %s, json is %s and views is %s", m.ExtraJSON, m.JSON, m.Views)
	}
}

func TestRefreshNotesAStagedCopy(t *testing.T) {
	onServer := stored(t, totalsJSON)
	onServer.Staged = onServer.Live
	m := applied(whole(totalsJSON))

	m.fromAPI(t.Context(), onServer, false, noErrors(t))

	if !m.StagedCopy.ValueBool() {
		t.Errorf("staged_copy is %s", m.StagedCopy)
	}
}

func TestJSONComparesAsADesignDocument(t *testing.T) {
	tests := map[string]struct {
		a, b string
		same bool
	}{
		"id and defaults": {a: `{"_id":"x","language":"javascript","a":1}`, b: `{"a":1}`, same: true},
		"partitioned":     {a: `{"options":{"partitioned":false}}`, b: `{}`},
		"order of a Mango index's fields": {
			a: mangoJSON,
			b: `{"language":"query","views":{"i":{"map":{"fields":{"a":"asc","b":"asc"}}}}}`,
		},
	}
	for name, test := range tests {
		a := documentType.Normalizer.Normalize(parse(t, test.a))
		b := documentType.Normalizer.Normalize(parse(t, test.b))
		if jsonvalue.Equal(a, b) != test.same {
			t.Errorf("%s: want same to be %t", name, test.same)
		}
	}
}

func TestStateMatchesADocumentOnlyIfItMeansTheSameInTheDatabase(t *testing.T) {
	state := applied(whole(`{}`))
	global := designdoc.New(parse(t, `{"options":{"partitioned":false}}`))

	if !state.matches(t.Context(), global, planned.Database{Known: true}, noErrors(t)) {
		t.Error("partitioned = false is a change in a plain database")
	}
	if state.matches(t.Context(), global, planned.Database{Known: true, Partitioned: true}, noErrors(t)) {
		t.Error("partitioned = false is no change in a partitioned database")
	}
	state.Rev = types.StringNull()
	if state.matches(t.Context(), global, planned.Database{Known: true}, noErrors(t)) {
		t.Error("a state that was never read holds the document")
	}
}

func TestPlanOfARespeltDocumentKeepsTheState(t *testing.T) {
	state := applied(whole(totalsJSON))
	config := &model{Content: whole(" " + totalsJSON + "\n")}
	plan := *config
	var diags diag.Diagnostics

	plan.planNoWrite(config, state, &diags)

	if !plan.JSON.Equal(state.JSON) || !plan.Rev.Equal(state.Rev) || len(diags) > 0 {
		t.Errorf("json is %s and rev is %s, with %v", plan.JSON, plan.Rev, diags)
	}
}

func TestPlanOfAMoveToJSONChangesOnlyTheState(t *testing.T) {
	state := imported(t, totalsJSON, false)
	config := &model{Content: whole(totalsJSON)}
	plan := *config
	var diags diag.Diagnostics

	plan.planNoWrite(config, state, &diags)

	if !plan.JSON.Equal(config.JSON) || !plan.Partitioned.IsNull() || !plan.Rev.Equal(state.Rev) {
		t.Errorf("json is %s, partitioned is %s and rev is %s", plan.JSON, plan.Partitioned, plan.Rev)
	}
	if diags.WarningsCount() != 1 {
		t.Errorf("got %v, want one warning", diags)
	}
}

func TestPlanOfAWriteKnowsPartitionedWhereItCan(t *testing.T) {
	state := applied(Content{})
	partitioned := planned.Database{Known: true, Partitioned: true}
	tests := map[string]struct {
		config   Content
		state    *model
		database planned.Database
		want     types.Bool
	}{
		"new":              {database: partitioned, want: types.BoolUnknown()},
		"changed":          {state: state, database: partitioned, want: types.BoolValue(true)},
		"unknown database": {state: state, want: types.BoolUnknown()},
		"given whole":      {config: whole(`{}`), want: types.BoolNull()},
		"configured": {
			config: Content{Partitioned: types.BoolValue(false)},
			want:   types.BoolValue(false),
		},
		"unknown extra_json": {
			config:   Content{ExtraJSON: jsontype.Unknown()},
			state:    state,
			database: partitioned,
			want:     types.BoolUnknown(),
		},
	}
	for name, test := range tests {
		config := &model{Content: test.config}
		plan := *config

		plan.planWrite(t.Context(), config, test.state, config.ToAPI(t.Context(), noErrors(t)), test.database)

		if !plan.Partitioned.Equal(test.want) || !plan.Rev.IsUnknown() {
			t.Errorf("%s: partitioned is %s and rev is %s", name, plan.Partitioned, plan.Rev)
		}
	}
}

func TestDataSourceHasTheDocumentBothWholeAndTakenApart(t *testing.T) {
	var m dataSourceModel

	m.fromAPI(t.Context(), stored(t, totalsJSON), true, noErrors(t))

	if m.JSON.ValueString() != totalsJSON || !hasKey(m.Views, "totals") {
		t.Errorf("json is %s and views is %s", m.JSON, m.Views)
	}
	if !m.Partitioned.ValueBool() || m.Rev.ValueString() != "1-a" {
		t.Errorf("partitioned is %s and rev is %s", m.Partitioned, m.Rev)
	}
}
