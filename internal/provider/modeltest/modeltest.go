// Package modeltest builds models and reads diagnostics for unit tests. Only tests import it.
package modeltest

import (
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Unknown, as a JSON string, stands for a string that is known only after apply.
const Unknown = "(unknown)"

// Resource returns a state of a resource. Attributes that the JSON leaves out are null.
func Resource(t *testing.T, of resource.Resource, attributes string) tfsdk.State {
	t.Helper()
	var resp resource.SchemaResponse
	of.Schema(t.Context(), resource.SchemaRequest{}, &resp)
	return Fill(t, tfsdk.State{Schema: resp.Schema}, attributes)
}

// DataSource is Resource for a data source.
func DataSource(t *testing.T, of datasource.DataSource, attributes string) tfsdk.State {
	t.Helper()
	var resp datasource.SchemaResponse
	of.Schema(t.Context(), datasource.SchemaRequest{}, &resp)
	return Fill(t, tfsdk.State{Schema: resp.Schema}, attributes)
}

// Fill returns a state of the same schema, with the attributes that the JSON gives.
func Fill(t *testing.T, state tfsdk.State, attributes string) tfsdk.State {
	t.Helper()
	stored := tfprotov6.RawState{JSON: []byte(attributes)}
	raw, err := stored.Unmarshal(state.Schema.Type().TerraformType(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	state.Raw, err = tftypes.Transform(raw, markUnknown)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func markUnknown(_ *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
	if value.Equal(tftypes.NewValue(tftypes.String, Unknown)) {
		return tftypes.NewValue(tftypes.String, tftypes.UnknownValue), nil
	}
	return value, nil
}

// Decode returns a state's model.
func Decode[T any](t *testing.T, state tfsdk.State) *T {
	t.Helper()
	var model T
	ExpectNone(t, state.Get(t.Context(), &model))
	return &model
}

// ExpectState fails unless a model, once saved, equals a state.
func ExpectState(t *testing.T, model any, want tfsdk.State) {
	t.Helper()
	got := tfsdk.State{Schema: want.Schema}
	ExpectNone(t, got.Set(t.Context(), model))
	differences, err := got.Raw.Diff(want.Raw)
	if err != nil {
		t.Fatal(err)
	}
	for _, difference := range differences {
		t.Errorf("%s is %v, want %v", difference.Path, difference.Value1, difference.Value2)
	}
}

// ExpectNone stops the test if there is any diagnostic.
func ExpectNone(t *testing.T, diags diag.Diagnostics) {
	t.Helper()
	if len(diags) > 0 {
		t.Fatalf("unexpected diagnostics:\n%s", Describe(diags...))
	}
}

// Expect fails unless there is one diagnostic whose description holds the text.
// For an empty text, there must be none.
func Expect(t *testing.T, text string, diags ...diag.Diagnostic) {
	t.Helper()
	var present diag.Diagnostics
	present.Append(diags...)
	if text == "" {
		ExpectNone(t, present)
		return
	}
	if got := Describe(present...); len(present) != 1 || !strings.Contains(got, text) {
		t.Errorf("want one diagnostic with %q, got:\n%s", text, got)
	}
}

// Describe writes each diagnostic as in "Error at name: summary: detail".
func Describe(diags ...diag.Diagnostic) string {
	var lines []string
	for _, diagnostic := range diags {
		heading := diagnostic.Severity().String()
		if placed, ok := diagnostic.(diag.DiagnosticWithPath); ok {
			heading += " at " + placed.Path().String()
		}
		lines = append(lines, heading+": "+diagnostic.Summary()+": "+diagnostic.Detail())
	}
	return strings.Join(lines, "\n")
}
