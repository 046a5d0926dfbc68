//go:build slow

package acceptance

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLongWhatAComparisonOfRowsRefuses(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.WithoutSpiderMonkey)
	for _, layout := range []string{"plain", "parted"} {
		e.Do(fmt.Sprintf("PUT /%s?partitioned=%t", layout, layout == "parted"))
		e.withOrders(layout, 40, 300)
		for name, test := range map[string]struct {
			source  string
			ratio   *float64
			refusal string
		}{
			"a typo":                      {source: typoMap, refusal: "gives 0 rows where the live one has 40: it throws TypeError"},
			"a typo, with the checks off": {source: typoMap, ratio: new(0.0)},
			"a typo, with a ratio":        {source: typoMap, ratio: new(0.1), refusal: "It throws TypeError"},
			"a method that the server lacks": {
				source:  hiddenNormalizeMap,
				refusal: "it throws in the server's",
			},
			"no rows, and no throw":              {source: `function (doc) {}`},
			"no rows, and throws on other types": {source: `function (doc) { if (doc.type !== 'order') doc.a.b; }`},
			"fewer rows":                         {source: paidMap},
			"just enough rows":                   {source: paidMap, ratio: new(0.25)},
			"too few rows":                       {source: paidMap, ratio: new(0.26), refusal: "gives 10 rows where the live one has 40"},
		} {
			t.Log(layout, name)
			check(t, e.deploy(layout, mapOnly(byUserMap), new(0.0)))
			before := e.Rev("/" + layout + "/_design/reports")
			err := e.deploy(layout, mapOnly(test.source), test.ratio)
			equal(t, e.Designs(layout), []string{"_design/reports"})
			equal(t, e.Rev("/"+layout+"/_design/reports") == before, test.refusal != "")
			if test.refusal == "" {
				check(t, err)
			} else {
				e.refusal(err).Has(test.refusal)
			}
		}
	}
}
