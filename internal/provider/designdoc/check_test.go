package designdoc

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/jsontype"
	"terraform-provider-cloudant/internal/provider/values"
)

func TestFaultsPointAtTheirAttribute(t *testing.T) {
	mixed := typed(t, totalsJSON)
	mixed.JSON = jsontype.FromText(`{}`)

	tests := []struct {
		content Content
		want    string
	}{
		{content: typed(t, `{"views":{"v":{"map":"("}}}`), want: `d.views["v"].map`},
		{content: typed(t, `{"views":{"v":{"map":"function () {}","reduce":"sum"}}}`), want: `d.views["v"].reduce`},
		{content: typed(t, `{"views":{"lib":{"m":"("},"v":{"map":"d => require('views/lib/m')"}}}`), want: `d.lib["m"]`},
		{content: typed(t, `{"indexes":{"s":{"index":"("}}}`), want: `d.search_indexes["s"].index`},
		{content: typed(t, `{"indexes":{"s":{"index":"function () {}","analyzer":"{"}}}`), want: "d.search_indexes"},
		{content: typed(t, `{"filters":{"f":"("}}`), want: "d.filters"},
		{content: typed(t, `{"validate_doc_update":"("}`), want: "d.validate_doc_update"},
		{content: typed(t, `{"_owner":"sales"}`), want: "d.extra_json"},
		{content: whole(`{"filters":{"f":"("}}`), want: "d.json"},
		{content: mixed, want: "d.json"},
	}
	for _, test := range tests {
		_, faults := test.content.Check(t.Context(), path.Root("d"))
		if len(faults) != 1 {
			t.Errorf("%s: got %v, want one error", test.want, faults)
			continue
		}
		if at := faults[0].(diag.DiagnosticWithPath).Path().String(); at != test.want {
			t.Errorf("the error points at %s, want %s", at, test.want)
		}
	}
}

func TestInvalidExtraJSONIsLeftToItsValidator(t *testing.T) {
	content := typed(t, `{"indexes":{"s":{"index":"function () {}"}}}`)
	content.ExtraJSON = jsontype.FromText("{")

	if _, faults := content.Check(t.Context(), path.Empty()); len(faults) > 0 {
		t.Error(faults)
	}
}

func TestReduceIsJudgedWhileItsMapIsUnknown(t *testing.T) {
	views := map[string]viewModel{
		"v": {
			Map:    types.StringUnknown(),
			Reduce: types.StringValue("function (k, v) { return 1; }"),
		},
	}
	content := Content{
		Views: values.Encode[types.Map](t.Context(), types.MapType{ElemType: viewType}, views, noErrors(t)),
	}

	breaches, faults := content.Check(t.Context(), path.Empty())

	if len(faults) > 0 || len(breaches) != 1 || breaches[0].Rule != policy.CustomReduce {
		t.Errorf("got %v and %v, want only a breach of custom_reduce", faults, breaches)
	}
}

func TestReformattedBreachHasTheSameEvidence(t *testing.T) {
	content := typed(t, `{"views":{"v":{"map":"\ufefffunction () {\r\n\temit(Date.now());\r\n}"}}}`)

	breaches := content.Breaches(t.Context(), path.Empty(), noErrors(t))

	if len(breaches) != 1 || breaches[0].Evidence != "function () { emit(Date.now()); }" {
		t.Errorf("got %+v", breaches)
	}
}

func TestPartitioningIsJudgedOnceItIsKnown(t *testing.T) {
	tests := map[types.Bool]bool{
		types.BoolNull():       true,
		types.BoolValue(false): false,
		types.BoolUnknown():    false,
	}
	for partitioned, refused := range tests {
		content := Content{
			Validator:   types.StringValue("function () {}"),
			Partitioned: partitioned,
		}
		if faults := content.CheckPartitioning(t.Context(), path.Empty(), true); faults.HasError() != refused {
			t.Errorf("partitioned = %s gave %v", partitioned, faults)
		}
	}
}

func TestASeriesDiagnosticNamesTheDesignDocument(t *testing.T) {
	root := path.Root("design_documents").AtMapKey("reports")
	content := typed(t, `{"views":{"v":{"map":"d => Date.now()"}},"filters":{"f":"("}}`)

	breaches, faults := content.Check(t.Context(), root)

	if len(breaches) != 1 || !strings.HasPrefix(breaches[0].Message, `_design/reports: The map function of view "v"`) {
		t.Errorf("got %+v", breaches)
	}
	if len(faults) != 1 || !strings.HasPrefix(faults[0].Detail(), `_design/reports: Filter "f"`) {
		t.Errorf("got %v", faults)
	}
}

func hasKey(collection types.Map, key string) bool {
	_, found := collection.Elements()[key]
	return found
}
