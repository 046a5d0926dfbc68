package provider

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/rules"
)

var policyTypes = map[string]attr.Type{
	"max_databases":      types.Int64Type,
	"allow_exemptions":   types.BoolType,
	"warnings_as_errors": types.BoolType,
}

func policyOf(limit types.Int64, allowExemptions types.Bool) types.Object {
	return types.ObjectValueMust(policyTypes, map[string]attr.Value{
		"max_databases":      limit,
		"allow_exemptions":   allowExemptions,
		"warnings_as_errors": types.BoolNull(),
	})
}

func TestPolicySettings(t *testing.T) {
	cases := map[string]struct {
		policy types.Object
		want   rules.Settings
	}{
		"absent": {
			policy: types.ObjectNull(policyTypes),
			want:   rules.Settings{MaxDatabases: 500, AllowExemptions: true},
		},
		"unknown": {
			policy: types.ObjectUnknown(policyTypes),
			want:   rules.Settings{MaxDatabases: 500, AllowExemptions: true, LimitUnknown: true},
		},
		"unknown limit": {
			policy: policyOf(types.Int64Unknown(), types.BoolNull()),
			want:   rules.Settings{MaxDatabases: 500, AllowExemptions: true, LimitUnknown: true},
		},
		"zero and false are not defaults": {
			policy: policyOf(types.Int64Value(0), types.BoolValue(false)),
			want:   rules.Settings{},
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			var diags diag.Diagnostics
			got := (&model{Policy: c.policy}).toSettings(t.Context(), &diags).Rules
			if got != c.want || diags.HasError() {
				t.Errorf("got %+v and %v, want %+v", got, diags, c.want)
			}
		})
	}
}

func TestNothingExpiresWhileExpireIsUnknown(t *testing.T) {
	cases := map[types.Bool]bool{
		types.BoolNull():       true,
		types.BoolValue(true):  true,
		types.BoolValue(false): false,
		types.BoolUnknown():    false,
	}
	for expire, want := range cases {
		got := (&model{Expire: expire}).toSettings(t.Context(), &diag.Diagnostics{}).Expire
		if got != want {
			t.Errorf("expire = %v gives %v", expire, got)
		}
	}
}

func TestNowPinsTheClock(t *testing.T) {
	config := model{Now: types.StringValue("2024-02-29T12:00:00Z")}
	got := config.toSettings(t.Context(), &diag.Diagnostics{}).Clock.Now()
	if want := time.Date(2024, 2, 29, 12, 0, 0, 0, time.UTC); !got.Equal(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
