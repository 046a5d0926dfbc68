package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/replication"
	"terraform-provider-cloudant/internal/testenv"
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

func TestRetireIsRefusedWithoutTheLedger(t *testing.T) {
	m := newMover(t, "")
	m.WithData("old")
	m.cutOver()
	m.Remove("/new/_local/terraform-migration-move-0")

	_, _, err := m.work().CheckRetirable(t.Context(), m.record)
	failed(t, err).Has("ledger is gone", "destroy the migration")
}

func TestAPurgedDocumentLeavesTheTarget(t *testing.T) {
	m := newMover(t, bySource)
	purge := func(id string) {
		m.Do("POST /old/_purge", fmt.Sprintf(`{%q:[%q]}`, id, m.Rev("/old/"+id)))
	}
	for _, id := range []string{"kept", "early", "late", "last"} {
		m.Do("PUT /old/"+id, "{}")
	}
	m.copy()

	purge("early")
	pending, err := m.work().FindPending(t.Context(), &m.record)
	check(t, err)
	equal(t, pending.HasWork, true)
	equal(t, m.copy().Copied, 3)
	pending, err = m.work().FindPending(t.Context(), &m.record)
	check(t, err)
	equal(t, pending.HasWork, false)

	purge("late")
	m.Proxy.Use(testenv.On(`^PUT /old/_security$`, testenv.Times(1, first(func() { purge("last") }))))
	equal(t, m.cutOver().Copied, 1)
	equal(t, m.IDs("/new/_all_docs"), []string{"old:kept"})
}

func TestATargetThatTheApplicationCannotUse(t *testing.T) {
	a := newMove(t)
	a.Do("PUT /old/_security", `{"members":{"names":["ann"]}}`)
	a.Do("PUT /old/_design/app", `{"validate_doc_update":"function () {}","views":{"totals":{"map":"`+totalsMap+`"}}}`)
	lacks := []string{`The target of "move" lacks`, `such as "ann"`, "a validator, as in _design/app", "_design/app/totals"}

	a.moving("copy", "").ok("apply").Has(lacks...)
	a.settled().Has(lacks...)
	a.moving("cutover", "").fails("apply").Has(`None of those who may use "old"`, "allow_changed_access = true")
	equal(t, a.takesWrites("old"), true)

	a.Do("PUT /new/_design/app", `{"validate_doc_update":"function () {}","views":{"totals":{"map":"`+totalsMap+`"}}}`)
	a.config(move("cutover", fromOld, intoNew, "", "allow_changed_access = true")).converge().Lacks("lacks what")
}

func TestATargetMayAdmitTheSourcesUsersByTheirRole(t *testing.T) {
	m := newMover(t, "")
	m.Do("PUT /_users/org.couchdb.user:ann", `{"name":"ann","type":"user","roles":["shop"],"password":"ann-password"}`)
	m.Do("PUT /old/_security", `{"members":{"names":["ann"]}}`)

	m.Do("PUT /new/_security", `{"members":{"names":["bob"],"roles":["billing"]}}`)
	_, err := m.work().Cutover(t.Context(), nil)
	failed(t, err).Has("allow_changed_access")

	m.Do("PUT /new/_security", `{"members":{"roles":["shop"]}}`)
	m.cutOver()
}

func TestReplicationsOfASourceStopACutoverOrARetirement(t *testing.T) {
	t.Parallel()
	here, there := testenv.TwoServers(t)
	m := moverOn(estateOn(t, here), "")
	m.create("feeder")
	estateOn(t, there).create("old")
	replicate := func(name, source, target string) {
		m.Do("PUT /_replicator/"+name, fmt.Sprintf(`{"continuous":true,"source":%q,"target":%q}`, source, target))
	}
	stop := func(name string) { check(t, replication.Stop(t.Context(), m.freshClient(), name)) }
	// Neither has the URL by which the provider knows the account, and one leads to another database of the same name.
	replicate("feed", here.LoginURL()+"/feeder", here.LoginURL()+"/old")
	replicate("recovery", here.LoginURL()+"/old", there.LoginURL()+"/old")

	_, err := m.work().Cutover(t.Context(), nil)
	failed(t, err).Has(`"feed" writes into "old"`).Lacks("recovery", here.Password)
	equal(t, m.takesWrites("old"), true)
	stop("feed")

	m.Proxy.Use(testenv.On(`^GET /(_replicator|_scheduler)/`, testenv.Reply(403, `{"error":"forbidden","reason":"No."}`)))
	_, err = m.work().Cutover(t.Context(), nil)
	failed(t, err).Has("may not list the account's replications", allowWeakerCheck)
	m.Proxy.Use()
	m.cutOver()

	_, _, err = m.work().CheckRetirable(t.Context(), m.record)
	failed(t, err).Has(`"recovery" reads from "old"`)
	stop("recovery")
	_, _, err = m.work().CheckRetirable(t.Context(), m.record)
	check(t, err)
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

func TestAValidatorsReasonIsShownOnlyIfItQuotesNoDocument(t *testing.T) {
	m := newMover(t, "")
	m.Do("PUT /old/a", `{"secret":"hunter2"}`)
	for refusal, want := range map[string]string{
		`throw { forbidden: 'no secrets' };`:               "no secrets",
		`throw { forbidden: 'it has ' + doc.secret };`:     "the reason is left out",
		`throw { unauthorized: { field: doc.secret } };`:   "the reason is left out",
		`throw new TypeError('cannot use ' + doc.secret);`: "the reason is left out",
	} {
		m.Do("PUT /new/_design/strict", fmt.Sprintf(`{"validate_doc_update":"function (doc) { %s }"}`, refusal))
		m.Eventually("the validator is loaded", func() bool { return m.Status("POST /new", tombstone) != 201 })
		_, err := m.work().Copy(t.Context(), nil)
		failed(t, err).Has(want).Lacks("hunter2")
		_, err = m.freshClient().PutDocument(t.Context(), cloudant.Write{
			Database: "new",
			ID:       "b",
			Body:     jsonvalue.From(object{"secret": "hunter2"}),
			Private:  true,
		})
		failed(t, err).Has(want).Lacks("hunter2")
		m.Remove("/new/_design/strict")
		m.writeOnceAllowed("POST /new", tombstone)
	}
}
