package jsontype

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-cloudant/internal/jsonvalue"
)

type withoutRev struct{}

func (withoutRev) Normalize(object jsonvalue.Value) jsonvalue.Value {
	return object.Without("_rev")
}

func TestOnlyARespellingIsNoChange(t *testing.T) {
	text := types.StringValue
	tests := map[string]struct {
		normalizer Normalizer
		state      types.String
		plan       types.String
		same       bool
	}{
		"spaces and key order": {state: text(`{"a":1,"b":2}`), plan: text(`{ "b": 2, "a": 1 }`), same: true},
		"an escape":            {state: text(`{"a":"<"}`), plan: text(`{"a":"\u003c"}`), same: true},
		"an array's order":     {state: text(`{"a":[1,2]}`), plan: text(`{"a":[2,1]}`)},
		"a number as a string": {state: text(`{"a":1}`), plan: text(`{"a":"1"}`)},
		"a null member":        {state: text(`{}`), plan: text(`{"a":null}`)},
		"a large integer":      {state: text(`{"a":9007199254740992}`), plan: text(`{"a":9007199254740993}`)},
		"two that are invalid": {state: text(`{`), plan: text(`[`)},
		"a new attribute":      {state: types.StringNull(), plan: text(`{}`)},
		"a removed attribute":  {state: text(`{}`), plan: types.StringNull()},
		"an unknown":           {state: text(`{}`), plan: types.StringUnknown()},
		"what a normalizer removes from both": {
			normalizer: withoutRev{},
			state:      text(`{"_rev":"1","a":1}`),
			plan:       text(`{"_rev":"2","a":1}`),
			same:       true,
		},
		"what it leaves": {normalizer: withoutRev{}, state: text(`{"a":1}`), plan: text(`{"a":2}`)},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			kind := Type{Normalizer: test.normalizer}
			req := planmodifier.StringRequest{StateValue: test.state, PlanValue: test.plan}
			resp := planmodifier.StringResponse{PlanValue: test.plan}
			kind.KeepSpelling().PlanModifyString(t.Context(), req, &resp)
			want := test.plan
			if test.same {
				want = test.state
			}
			if !resp.PlanValue.Equal(want) || resp.Diagnostics.HasError() {
				t.Errorf("the plan has %s, with %v", resp.PlanValue, resp.Diagnostics)
			}

			// After a refresh, the framework compares values that the type has decoded.
			raw, err := test.plan.ToTerraformValue(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			decoded, err := kind.ValueFromTerraform(t.Context(), raw)
			if err != nil {
				t.Fatal(err)
			}
			same, diags := decoded.(Value).StringSemanticEquals(t.Context(), test.state)
			if same != test.same || diags.HasError() {
				t.Errorf("semantic equality is %t, with %v", same, diags)
			}
		})
	}
}

func TestWhatIsNotAnObjectIsAbsent(t *testing.T) {
	for _, value := range []Value{{}, Unknown(), FromText(""), FromText("[]"), FromText("{")} {
		if object := value.Object(); object.Exists() || !New(object).IsNull() {
			t.Errorf("%s gives %s", value, object)
		}
	}
}

func TestAnObjectKeepsItsKeyOrderAndDigits(t *testing.T) {
	got := New(FromText(`{ "b": 9007199254740993, "a": {} }`).Object())
	if !got.Equal(FromText(`{"b":9007199254740993,"a":{}}`)) {
		t.Error(got)
	}
}

func TestAValueThatIsNotAStringIsAnError(t *testing.T) {
	value, err := Type{}.ValueFromTerraform(t.Context(), tftypes.NewValue(tftypes.Bool, true))
	if err == nil {
		t.Errorf("it decodes as %s", value)
	}
}
