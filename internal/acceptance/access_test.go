package acceptance

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func (e *estate) statusAs(user *url.Userinfo, request string) int {
	e.T.Helper()
	status, _, err := e.Server.Send(e.T.Context(), user, request, nil)
	check(e.T, err)
	return status
}

func TestImportedAccessListsStayPrivate(t *testing.T) {
	e := newEstate(t)
	e.WithData("old", "keys")
	e.Do("PUT /_users/org.couchdb.user:bob", `{"type":"user","name":"bob","roles":[],"password":"bob"}`)
	e.Do("PUT /old/_security", `{"admins":{"names":["ann"]},"readers":{"names":["bob"]}}`)
	old := func(admins, members string) string {
		return importBlock("cloudant_database_security.old", "old") + block("database_security", "old",
			`database = "old"`,
			`admins = { names = `+admins+` }`,
			`members = { names = `+members+` }`,
		)
	}
	e.config(old(`["ann", "cy"]`, `["bob"]`)).ok("apply").Lacks("allow_public = true")
	equal(t, e.statusAs(nil, "GET /old"), http.StatusUnauthorized)
	equal(t, e.statusAs(url.UserPassword("bob", "bob"), "GET /old"), http.StatusOK)

	e.Proxy.Use(testenv.Gen1)
	e.Do("PUT /keys/_security", `{"cloudant":{"key":["_reader"],"nobody":[]}}`)
	keys := importBlock("cloudant_database_security.keys", "keys") + block("database_security", "keys",
		`database = "keys"`,
		`admins = {}`,
		`cloudant = { key = ["_reader"], nobody = [] }`,
	)
	e.config(old(`["ann", "cy"]`, `["dee"]`), keys).ok("apply").Has("1 imported, 0 added, 1 changed").Lacks("Gen 2")
	equal(t, e.Do("GET /old/_security"), object{
		"admins":  object{"names": []string{"ann", "cy"}},
		"members": object{"names": []string{"dee"}},
	})
}

func TestUsersAndAccessListsWarnOnGen2(t *testing.T) {
	e := newEstate(t)
	e.Proxy.Use(testenv.Gen2)
	e.config(
		orders(),
		block("database_security", "orders", inOrders),
		block("user", "ann", `name = "ann"`, `password_wo = "secret"`),
	).ok("plan").Has("An access list grants nothing on Gen 2", "A user grants nothing on Gen 2")
}

func TestAUserSettlesUnderTheSimpleScheme(t *testing.T) {
	e := newEstate(t)
	const setting = "/_node/_local/_config/chttpd_auth/password_scheme"
	e.Do("PUT "+setting, `"simple"`)
	defer e.Do("DELETE " + setting)

	e.config(block("user", "ann", `name = "ann"`, `password_wo = "first"`)).converge()
	equal(t, e.Do("GET /_users/org.couchdb.user:ann")["password_scheme"], "simple")
	e.config(block("user", "ann", `name = "ann"`, `password_wo = "second"`)).ok("plan").Has("1 to change")
}

func TestSystemDatabasesMayRefuseNotesAndListings(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders", "copy")
	for n := range 9 {
		e.Do(fmt.Sprint("PUT /_replicator/old", n), fmt.Sprintf(
			`{"source":"%[1]s/orders","target":"%[1]s/copy","_replication_state":"completed"}`, e.Server.LoginURL()))
	}
	e.Proxy.Use(testenv.On(`/_(users|replicator)/(_local/|_all_docs)`,
		testenv.Reply(http.StatusForbidden, `{"error":"forbidden","reason":"not in your role"}`)))

	const first = `lifecycle { create_before_destroy = true }`
	e.config(
		block("user", "ann", `name = "ann"`, `password_wo = "secret"`, first),
		e.replication("copy", "orders", "copy", e.Server.Password, first),
	).ok("apply").Has("[replication_fan_in]")

	// With no note to say so, a replacement's predecessor still spares what it adopted.
	e.ok("apply", "-replace=cloudant_user.ann", "-replace=cloudant_replication.copy")
	equal(t, e.Status("GET /_users/org.couchdb.user:ann"), http.StatusOK)
	equal(t, e.Status("GET /_replicator/copy"), http.StatusOK)
	e.ok("destroy")
	equal(t, e.Status("GET /_users/org.couchdb.user:ann"), http.StatusNotFound)
	equal(t, e.Status("GET /_replicator/copy"), http.StatusNotFound)
}
