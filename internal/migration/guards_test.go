package migration_test

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/replication"
	"terraform-provider-cloudant/internal/testenv"
)

func TestRetireIsRefusedWithoutTheLedger(t *testing.T) {
	m := newMover(t, "")
	m.WithData("old")
	m.cutOver()
	m.Remove("/new/_local/terraform-migration-move-0")

	m.fails(retireStep).Has("ledger is gone", "destroy the migration")
}

func TestACutoverIsRefusedIfTheSourcesUsersLoseAccess(t *testing.T) {
	m := newMoverWithData(t, "")
	m.Do("PUT /old/_security", `{"members":{"names":["ann"]}}`)
	m.copy()
	m.fails(cutoverStep).Has(`none of those who may use "old"`, "allow_changed_access = true")
	equal(t, m.takesWrites("old"), true)

	m.allowChangedAccess = true
	m.cutOver()
}

func TestATargetMayAdmitTheSourcesUsersByTheirRole(t *testing.T) {
	m := newMover(t, "")
	m.Do("PUT /_users/org.couchdb.user:ann", `{"name":"ann","type":"user","roles":["shop"],"password":"ann-password"}`)
	m.Do("PUT /old/_security", `{"members":{"names":["ann"]}}`)

	m.Do("PUT /new/_security", `{"members":{"names":["bob"],"roles":["billing"]}}`)
	m.fails(cutoverStep).Has("allow_changed_access")

	m.Do("PUT /new/_security", `{"members":{"roles":["shop"]}}`)
	m.cutOver()
}

func TestReplicationsOfASourceStopACutoverOrARetirement(t *testing.T) {
	t.Parallel()
	here, there := testenv.TwoServers(t)
	m := moverOn(t, here, "")
	m.create("old", "new", "feeder")
	testenv.AccountOn(t, there).Do("PUT /old")
	replicate := func(name, source, target string) {
		m.Do("PUT /_replicator/"+name, fmt.Sprintf(`{"continuous":true,"source":%q,"target":%q}`, source, target))
	}
	stop := func(name string) { check(t, replication.Stop(t.Context(), m.client(), name)) }
	// Neither has the URL by which the provider knows the account, and one leads to another database of the same name.
	replicate("feed", here.LoginURL()+"/feeder", here.LoginURL()+"/old")
	replicate("recovery", here.LoginURL()+"/old", there.LoginURL()+"/old")

	m.fails(cutoverStep).Has(`"feed" writes into "old"`).Lacks("recovery", here.Password)
	equal(t, m.takesWrites("old"), true)
	stop("feed")

	m.Proxy.Use(testenv.On(`^GET /(_replicator|_scheduler)/`, testenv.Reply(403, `{"error":"forbidden","reason":"No."}`)))
	m.fails(cutoverStep).Has("may not list the account's replications", "allow_weaker_check = true")
	m.Proxy.Use()
	m.cutOver()

	m.fails(retireStep).Has(`"recovery" reads from "old"`)
	stop("recovery")
	m.ok(retireStep)
}
