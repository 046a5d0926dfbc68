package series

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"
)

func TestTheEndOfASeries(t *testing.T) {
	march := types.StringValue("2020-03-01T00:00:00Z")
	june := types.StringValue("2020-06-01T00:00:00Z")
	unknown := types.StringUnknown()
	random := types.StringValue("x7ab1")
	for name, test := range map[string]struct {
		cover coverModel
		want  types.String
	}{
		"a healthy one":          {coverModel{CoveredUntil: june}, june},
		"one that has run out":   {coverModel{CoveredUntil: june, UncoveredSince: march, UncoveredUntil: unknown}, march},
		"one that has caught up": {coverModel{CoveredUntil: june, UncoveredSince: march, UncoveredUntil: march}, june},
		"a new one":              {coverModel{CoveredUntil: unknown}, types.StringNull()},
		"a mock's plan":          {coverModel{CoveredUntil: unknown, UncoveredSince: unknown, UncoveredUntil: unknown}, types.StringNull()},
		"a mock's apply":         {coverModel{CoveredUntil: random, UncoveredSince: random, UncoveredUntil: random}, types.StringNull()},
	} {
		if got := test.cover.end(); !got.Equal(test.want) {
			t.Errorf("%s gives %s", name, got)
		}
	}
}
