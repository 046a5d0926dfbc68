package values

import (
	"maps"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/modeltest"
)

type named struct {
	Name types.String `tfsdk:"name"`
}

// misfit does not fit what named does.
type misfit struct {
	Name types.Bool `tfsdk:"name"`
}

var namedTypes = map[string]attr.Type{"name": types.StringType}

func stateOf(t *testing.T, attributes string) tfsdk.State {
	blank := tfsdk.State{Schema: schema.Schema{
		Attributes: map[string]schema.Attribute{"name": schema.StringAttribute{Optional: true}},
	}}
	return modeltest.Fill(t, blank, attributes)
}

func objectNamed(name types.String) types.Object {
	return types.ObjectValueMust(namedTypes, map[string]attr.Value{"name": name})
}

func TestOnlyASourceThatDoesNotExistDecodesAsNil(t *testing.T) {
	var diags diag.Diagnostics
	if got := Decode[named](t.Context(), stateOf(t, "null"), &diags); got != nil {
		t.Errorf("no state gives %v", got)
	}
	if got := Decode[named](t.Context(), stateOf(t, "{}"), &diags); got == nil {
		t.Error("a state of nulls gives nil")
	}
	modeltest.ExpectNone(t, diags)
}

func TestAValueThatFailsToConvertIsADiagnosticAndABlank(t *testing.T) {
	object := objectNamed(types.StringValue("a"))
	objects := types.MapValueMust(object.Type(t.Context()), map[string]attr.Value{"k": object})

	for name, convert := range map[string]func(*diag.Diagnostics) attr.Value{
		"Decode": func(diags *diag.Diagnostics) attr.Value {
			return Decode[misfit](t.Context(), stateOf(t, `{"name": "a"}`), diags).Name
		},
		"DecodeObject": func(diags *diag.Diagnostics) attr.Value {
			return DecodeObject[misfit](t.Context(), object, diags).Name
		},
		"DecodeObjects": func(diags *diag.Diagnostics) attr.Value {
			return DecodeObjects[misfit](t.Context(), objects, diags)["k"].Name
		},
		"Encode": func(diags *diag.Diagnostics) attr.Value {
			return Encode[types.List](t.Context(), types.ListType{ElemType: types.BoolType}, []string{"a"}, diags)
		},
	} {
		t.Run(name, func(t *testing.T) {
			var diags diag.Diagnostics
			if got := convert(&diags); !got.IsNull() || !diags.HasError() {
				t.Errorf("got %s, with %v", got, diags)
			}
		})
	}
}

func TestNullAndUnknownElementsAreLeftOut(t *testing.T) {
	texts := map[string]attr.Value{
		"set":     types.StringValue(""),
		"null":    types.StringNull(),
		"unknown": types.StringUnknown(),
	}
	list := types.ListValueMust(types.StringType, slices.Collect(maps.Values(texts)))
	if got := Strings(list); !slices.Equal(got, []string{""}) {
		t.Errorf("Strings gives %q", got)
	}
	if got := StringsByKey(types.MapValueMust(types.StringType, texts)); !maps.Equal(got, map[string]string{"set": ""}) {
		t.Errorf("StringsByKey gives %q", got)
	}

	objects := types.MapValueMust(types.ObjectType{AttrTypes: namedTypes}, map[string]attr.Value{
		"set":     objectNamed(types.StringUnknown()),
		"null":    types.ObjectNull(namedTypes),
		"unknown": types.ObjectUnknown(namedTypes),
	})
	var diags diag.Diagnostics
	got := DecodeObjects[named](t.Context(), objects, &diags)
	modeltest.ExpectNone(t, diags)
	if !maps.Equal(got, map[string]named{"set": {Name: types.StringUnknown()}}) {
		t.Errorf("DecodeObjects gives %v", got)
	}
}

func TestAllKnownLooksInsideValues(t *testing.T) {
	listOf := func(name types.String) types.List {
		return types.ListValueMust(types.ObjectType{AttrTypes: namedTypes}, []attr.Value{objectNamed(name)})
	}
	if !AllKnown(t.Context(), types.Map{}, types.StringNull(), listOf(types.StringNull())) {
		t.Error("a null is unknown")
	}
	if AllKnown(t.Context(), types.StringValue("a"), listOf(types.StringUnknown())) {
		t.Error("a nested unknown is known")
	}
}

func TestWhichEmptyValuesAreNull(t *testing.T) {
	for i, test := range []struct {
		got  attr.Value
		want string
	}{
		{got: StringOrNull(""), want: "<null>"},
		{got: StringList(nil), want: "[]"},
		{got: StringListOrNull(nil), want: "<null>"},
		{got: StringListOrNull([]string{}), want: "[]"},
		{got: StringSet(nil), want: "[]"},
		{got: StringSetOrNull([]string{}), want: "<null>"},
		{got: StringMap(nil), want: "{}"},
		{got: StringMapOrNull(nil), want: "<null>"},
		{got: StringMapOrNull(map[string]string{}), want: "{}"},
		{got: StringMapOrNull(ConvertMap(map[string]error{}, error.Error)), want: "<null>"},
	} {
		if test.got.String() != test.want {
			t.Errorf("case %d is %s, want %s", i, test.got, test.want)
		}
	}
}

func TestASetDropsRepeatsAndLeavesItsArgumentAlone(t *testing.T) {
	texts := []string{"b", "a", "b"}
	if got := Strings(StringSet(texts)); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q", got)
	}
	if !slices.Equal(texts, []string{"b", "a", "b"}) {
		t.Errorf("the argument became %q", texts)
	}
}
