package lookup

import (
	"context"
	"errors"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

type model struct {
	Name types.String `tfsdk:"name"`
	Size types.Int64  `tfsdk:"size"`
}

func newRead(t *testing.T) (datasource.ReadRequest, *datasource.ReadResponse) {
	blank := tfsdk.State{Schema: schema.Schema{Attributes: Attributes{
		"name": RequiredString("", attribute.NotEmpty),
		"size": Int64(""),
	}}}
	req := datasource.ReadRequest{Config: tfsdk.Config(modeltest.Fill(t, blank, `{"name": "a"}`))}
	return req, &datasource.ReadResponse{State: modeltest.Fill(t, blank, "null")}
}

func neverLoaded[T any](t *testing.T) Load[T] {
	return func(context.Context, *T, *diag.Diagnostics) error {
		t.Error("it was loaded")
		return nil
	}
}

func TestOnlyALoadWithoutErrorsIsSaved(t *testing.T) {
	const loaded = `{"name": "a", "size": 3}`
	tests := map[string]struct {
		diagnostic diag.Diagnostic
		err        error
		reported   string
		state      string
	}{
		"a success": {state: loaded},
		"a warning": {diagnostic: diag.NewWarningDiagnostic("Odd", ""), reported: "Warning: Odd", state: loaded},
		"an error":  {err: errors.New("it is gone"), reported: "Error: Cannot read thing: It is gone.", state: "null"},
		"a failed conversion": {
			diagnostic: diag.NewErrorDiagnostic("Misfit", ""),
			reported:   "Error: Misfit",
			state:      "null",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			req, resp := newRead(t)
			ReadOffline(t.Context(), req, resp, "thing", func(_ context.Context, m *model, diags *diag.Diagnostics) error {
				m.Size = types.Int64Value(3)
				diags.Append(test.diagnostic)
				return test.err
			})

			modeltest.Expect(t, test.reported, resp.Diagnostics...)
			if !resp.State.Raw.Equal(modeltest.Fill(t, resp.State, test.state).Raw) {
				t.Errorf("the state is %s", resp.State.Raw)
			}
		})
	}
}

func TestAnUnknownServerIsAnErrorThatGivesTheCure(t *testing.T) {
	req, resp := newRead(t)
	Read(t.Context(), req, resp, "thing", nil, neverLoaded[model](t))
	modeltest.Expect(t, "add depends_on", resp.Diagnostics...)
}

func TestAConfigurationThatFailsToDecodeIsADiagnostic(t *testing.T) {
	req, resp := newRead(t)
	ReadOffline(t.Context(), req, resp, "thing", neverLoaded[struct{}](t))
	modeltest.Expect(t, "Value Conversion Error", resp.Diagnostics...)
}
