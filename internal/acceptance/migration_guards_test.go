package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRetireIsRefusedAfterATargetWasMadeAgain(t *testing.T) {
	a := newMove(t)
	a.moving("cutover", "").ok("apply")
	a.moving("retire", "").ok("plan", "-out=saved")
	a.Do("DELETE /new")
	a.Ensure("new")

	const refusal = `target "new" is not the database that the cutover filled`
	a.fails("plan").Has(refusal)
	a.fails("apply", "saved").Has(refusal)
	a.Do("GET /old/a")
}

func TestATargetThatTheApplicationCannotUse(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/_security", `{"members":{"names":["ann"]}}`)
	a.Do("PUT /old/_design/app", `{"validate_doc_update":"function () {}","views":{"totals":{"map":"`+totalsMap+`"}}}`)
	lacks := []string{`The target of "move" lacks`, `such as "ann"`, "a validator, as in _design/app", "_design/app/totals"}

	a.moving("copy", "").ok("apply").Has(lacks...)
	a.settled().Has(lacks...)

	a.Do("PUT /new/_design/app", `{"validate_doc_update":"function () {}","views":{"totals":{"map":"`+totalsMap+`"}}}`)
	a.config(move("cutover", fromOld, intoNew, "", "allow_changed_access = true")).converge().Lacks("lacks what")
}

func TestOneErrorListsEveryBlockThatARetirementNeeds(t *testing.T) {
	a := withStore(newEstate(t))
	a.create("new")
	sources := []string{"shop_0", "shop_1"}
	const inShop, each = `database = "shop_${count.index}"`, `count = 2`
	const after = `depends_on = [cloudant_database.shop]`
	kinds := map[string][]string{
		"design_document":   {`name = "reports"`, totalsView},
		"index":             {`name = "i"`, `fields = ["total"]`},
		"document_rules":    {`required_fields = ["type"]`},
		"database_security": {`members = { names = ["ann"] }`},
	}
	contents := func(more ...string) (config string) {
		for kind, attributes := range kinds {
			config += block(kind, "shop", slices.Concat(attributes, more, []string{inShop, each})...)
		}
		return config
	}
	removed := func(kind string) string {
		return fmt.Sprintf("removed {\nfrom = cloudant_%s.shop\nlifecycle { destroy = false }\n}\n", kind)
	}
	inPhase := func(phase string) string { return move(phase, sources, intoNew, bySource, a.archiveURL()) }
	a.config(many("shop", 2), contents(after)).ok("apply")
	a.config(many("shop", 2), contents(after), inPhase("cutover")).ok("apply")

	for _, config := range []string{many("shop", 2) + contents(after), removed("database") + contents()} {
		refusal := a.config(config, inPhase("retire")).fails("plan").Has(`"_design/reports" in shop_0, shop_1`)
		equal(t, strings.Count(refusal.Text, "Error:"), 1)
		for kind := range kinds {
			refusal.Has("from = cloudant_" + kind + ".<name>")
		}
	}

	all := removed("database")
	for kind := range kinds {
		all += removed(kind)
	}
	a.config(all, inPhase("retire")).converge()
	equal(t, a.Databases(), []string{"new"})
}
