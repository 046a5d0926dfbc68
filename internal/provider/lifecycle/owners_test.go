package lifecycle

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

func declare(t *testing.T, gate *Gate, typeName string, intent Intent) diag.Diagnostics {
	t.Helper()
	object := Object{Address: address.Address{TypeName: typeName}}
	var diags diag.Diagnostics
	diags.Append(gate.Declare(t.Context(), resource.ModifyPlanRequest{}, object, intent))
	return diags
}

func TestWhichIntentsClashInEitherOrder(t *testing.T) {
	intents := map[string]Intent{
		"keep":         {Keeps: []string{"orders"}},
		"create":       {Creates: []string{"orders"}},
		"destroy":      {Destroys: []string{"orders"}},
		"keep another": {Keeps: []string{"logs"}},
	}
	const clash = "Two resources manage one database"
	for pair, want := range map[[2]string]string{
		{"keep", "keep"}:         clash,
		{"keep", "create"}:       clash,
		{"keep", "destroy"}:      clash,
		{"create", "create"}:     clash,
		{"create", "destroy"}:    "",
		{"destroy", "destroy"}:   "",
		{"keep", "keep another"}: "",
	} {
		t.Run(pair[0]+" and "+pair[1], func(t *testing.T) {
			for first := range pair {
				gate := NewGate(nil, nil, Settings{})
				modeltest.ExpectNone(t, declare(t, gate, "first", intents[pair[first]]))
				modeltest.Expect(t, want, declare(t, gate, "second", intents[pair[1-first]])...)
			}
		})
	}
}

func TestAClashNamesBothTypesAndOnlyTheSharedDatabases(t *testing.T) {
	gate := NewGate(nil, nil, Settings{})
	modeltest.ExpectNone(t, declare(t, gate, "first", Intent{Keeps: []string{"a", "b", "c"}}))
	diags := declare(t, gate, "second", Intent{
		Creates:  []string{"b", "d"},
		Destroys: []string{"c"},
	})
	modeltest.Expect(t, "This second and a first in the same plan both manage b, c, so", diags...)
}

func TestAThirdResourceClashesWithAReplacementOnce(t *testing.T) {
	gate := NewGate(nil, nil, Settings{})
	orders := []string{"orders"}
	modeltest.ExpectNone(t, declare(t, gate, "old", Intent{Destroys: orders}))
	modeltest.ExpectNone(t, declare(t, gate, "new", Intent{Creates: orders}))
	diags := declare(t, gate, "third", Intent{Keeps: orders})
	modeltest.Expect(t, "both manage orders, so", diags...)
}
