package listing

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/provider/values"
)

type model struct {
	Database types.String `tfsdk:"database"`
	Name     types.String `tfsdk:"name"`
	Rev      types.String `tfsdk:"rev"`
}

var things = address.Address{
	TypeName: "thing",
	Parts:    []address.Part{address.DatabasePart(), {Attribute: "name"}},
}

func newRequest(t *testing.T) list.ListRequest {
	var identity resource.IdentitySchemaResponse
	things.IdentitySchema(t.Context(), resource.IdentitySchemaRequest{}, &identity)
	var config list.ListResourceSchemaResponse
	New(Kind[model]{Address: things}).ListResourceConfigSchema(t.Context(), list.ListResourceSchemaRequest{}, &config)

	text := schema.StringAttribute{Optional: true}
	return list.ListRequest{
		Config:                 tfsdk.Config(modeltest.Fill(t, tfsdk.State{Schema: config.Schema}, "{}")),
		IncludeResource:        true,
		ResourceSchema:         schema.Schema{Attributes: attribute.Map{"database": text, "name": text, "rev": text}},
		ResourceIdentitySchema: identity.IdentitySchema,
	}
}

// resultOf lists the thing orders:a.
func resultOf[T any](t *testing.T, req list.ListRequest, load func(*T, *diag.Diagnostics) error) list.ListResult {
	l := lister[T]{kind: Kind[T]{Address: things}}
	return l.result(t.Context(), req, Object[T]{Parts: []string{"orders", "a"}, Load: load})
}

func neverLoaded[T any](*T, *diag.Diagnostics) error {
	return errors.New("it was loaded")
}

func TestAFilterNeedsBothPrefixAndPatternAndPassesNoSystemDatabase(t *testing.T) {
	for _, test := range []struct{ prefix, pattern, want string }{
		{want: "a_1 a_x b_a_2"},
		{prefix: "a_", want: "a_1 a_x"},
		{pattern: `a_\d`, want: "a_1 b_a_2"},
		{prefix: "a_", pattern: `\d$`, want: "a_1"},
		{prefix: "_"},
	} {
		filter := Filter{Prefix: values.StringOrNull(test.prefix), Pattern: values.StringOrNull(test.pattern)}
		got, err := filter.keep(strings.Fields("_users a_1 a_x b_a_2"))
		if err != nil || !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("%+v gives %q, with %v", test, got, err)
		}
	}
	if _, err := (Filter{Pattern: types.StringValue("(")}).keep(nil); err == nil {
		t.Error("a pattern that does not compile is accepted")
	}
}

func TestAResultIsLoadedFromItsAddress(t *testing.T) {
	req := newRequest(t)
	result := resultOf(t, req, func(m *model, _ *diag.Diagnostics) error {
		m.Rev = types.StringValue("1-" + m.Name.ValueString())
		return nil
	})

	modeltest.ExpectNone(t, result.Diagnostics)
	want := modeltest.Fill(t, tfsdk.State{Schema: req.ResourceSchema},
		`{"database": "orders", "name": "a", "rev": "1-a"}`)
	if !result.Resource.Raw.Equal(want.Raw) || result.DisplayName != "orders:a" {
		t.Errorf("%s is %s", result.DisplayName, result.Resource.Raw)
	}
}

func TestAResultIsNotLoadedUnlessThatIsAsked(t *testing.T) {
	req := newRequest(t)
	req.IncludeResource = false

	result := resultOf(t, req, neverLoaded[model])

	parts := things.PartsIn(t.Context(), result.Identity, &result.Diagnostics)
	modeltest.ExpectNone(t, result.Diagnostics)
	if !slices.Equal(parts, []string{"orders", "a"}) {
		t.Errorf("the identity is %q", parts)
	}
}

func TestAFailedLoadNamesItsObject(t *testing.T) {
	result := resultOf(t, newRequest(t), func(*model, *diag.Diagnostics) error {
		return errors.New("it is gone")
	})
	modeltest.Expect(t, "Error: Cannot read orders:a: It is gone.", result.Diagnostics...)
}

func TestAModelThatFailsToDecodeIsADiagnosticAndIsNotLoaded(t *testing.T) {
	result := resultOf(t, newRequest(t), neverLoaded[struct{}])
	modeltest.Expect(t, "Value Conversion Error", result.Diagnostics...)
}

func TestAListWithAnUnknownServerIsAnError(t *testing.T) {
	var stream list.ListResultsStream
	New(Kind[model]{Address: things}).List(t.Context(), newRequest(t), &stream)

	var diags diag.Diagnostics
	for result := range stream.Results {
		diags.Append(result.Diagnostics...)
	}
	modeltest.Expect(t, "Error: Cannot list thing", diags...)
}
