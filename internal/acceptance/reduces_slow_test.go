//go:build slow

package acceptance

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/advice"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/reducer"
)

func TestEveryClaimOfEqualityHoldsOnTheServer(t *testing.T) {
	e := newEstate(t)
	random := rand.New(rand.NewPCG(18, 18))
	anyNumber := func() float64 {
		return []float64{0, 7, float64(random.IntN(2001) - 1000), float64(random.IntN(200001)-100000) / 64}[random.IntN(4)]
	}
	// Four shards make the server reduce in stages. Some keys have one row, and some a dozen.
	e.Do("PUT /orders?q=4")
	var documents []string
	for range 120 {
		documents = append(documents, fmt.Sprintf(`{"key":"k%d","x":%g,"y":%g}`, random.IntN(1+random.IntN(30)), anyNumber(), anyNumber()))
	}
	e.Do("POST /orders/_bulk_docs", `{"docs":[`+strings.Join(documents, ",")+`]}`)

	type view struct {
		Map    string `json:"map"`
		Reduce string `json:"reduce"`
	}
	views := map[string]view{}
	claims := map[string]int{}
	tried := map[view]bool{}
	for range *drawnViews {
		mapSource, reduceSource := anyView(random)
		custom := view{Map: mapSource, Reduce: reduceSource}
		if said := advice.For(mapSource, reduceSource); said.IsEqual && !tried[custom] {
			claims[said.BuiltIn]++
			name := fmt.Sprint(len(views) / 2)
			views[name] = custom
			views[name+"-built-in"] = view{Map: mapSource, Reduce: said.BuiltIn}
		}
		tried[custom] = true
	}
	t.Logf("%d views, with the claims %v", len(tried), claims)
	equal(t, len(claims), 3)
	e.Do("PUT "+reportsPath, `{"views":`+jsonvalue.From(views).String()+`}`)

	client := e.freshClient()
	rows := func(name string, grouped bool) jsonvalue.Value {
		address := cloudant.View{Database: "orders", DesignDocument: "reports", Name: name}
		page, err := client.QueryView(t.Context(), address, cloudant.ViewQuery{Limit: 100, Group: &grouped})
		check(t, err)
		equal(t, len(page.Rows) > 0, true)
		return jsonvalue.NewArray(page.Rows...)
	}
	for n := range len(views) / 2 {
		name := fmt.Sprint(n)
		for _, grouped := range []bool{false, true} {
			if custom, builtIn := rows(name, grouped), rows(name+"-built-in", grouped); !reducer.SameResult(custom, builtIn) {
				t.Errorf("%+v gives %.300s, and %s gives %.300s", views[name], custom, views[name+"-built-in"].Reduce, builtIn)
			}
		}
	}
}
