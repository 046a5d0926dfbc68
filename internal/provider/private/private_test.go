package private

import (
	"context"
	"math"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/provider/modeltest"
)

// entries stands in for the framework's private state, whose type is internal.
type entries map[string]string

func (e entries) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return []byte(e[key]), nil
}

func (e entries) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	e[key] = string(value)
	return nil
}

const ratio Key[float64] = "ratio"

func TestAZeroEntryIsNotAClearedOne(t *testing.T) {
	state := entries{}

	modeltest.ExpectNone(t, ratio.Set(t.Context(), state, new(0.0)))
	if got := ratio.Get(t.Context(), state); got == nil || *got != 0 {
		t.Errorf("zero reads as %v", got)
	}

	modeltest.ExpectNone(t, ratio.Set(t.Context(), state, nil))
	if got := ratio.Get(t.Context(), state); got != nil {
		t.Errorf("a cleared entry reads as %v", *got)
	}
}

func TestAnEntryThatDoesNotDecodeIsAbsent(t *testing.T) {
	for _, state := range []entries{{}, {"other": "1"}, {"ratio": `"1"`}, {"ratio": "{"}} {
		if got := ratio.Get(t.Context(), state); got != nil {
			t.Errorf("%v gives %v", state, *got)
		}
	}
}

func TestAValueThatDoesNotEncodeIsADiagnostic(t *testing.T) {
	state := entries{"ratio": "1"}

	diags := ratio.Set(t.Context(), state, new(math.NaN()))

	modeltest.Expect(t, "Error: Cannot save private state", diags...)
	if state["ratio"] != "1" {
		t.Errorf("the entry became %s", state["ratio"])
	}
}
