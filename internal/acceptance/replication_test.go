package acceptance

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

func (e *estate) replication(name, source, target, password string, attributes ...string) string {
	endpoint := func(side, database string) string {
		return fmt.Sprintf(`%s = { url = "%s/%s", username = %q, password_wo = %q }`,
			side, e.Server.URL, database, e.Server.Username, password)
	}
	attributes = append(attributes,
		fmt.Sprintf("name = %q", name),
		endpoint("source", source),
		endpoint("target", target),
	)
	return block("replication", name, attributes...)
}

func TestReplications(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.Do("PUT /orders/other", `{"type":"note"}`)
	e.Do("PUT /orders/_design/f", `{"filters":{"typed":"function (doc, req) { return doc.type === req.query.type; }"}}`)
	password := e.Server.Password
	once := e.replication("once", "orders", "notes", password,
		`create_target = true`,
		`filter = "f/typed"`,
		`query_params = { type = "note" }`,
	)
	live := func(password string) string {
		return e.replication("live", "orders", "copy", password,
			`create_target = true`,
			`continuous = true`,
			`selector = jsonencode({ type = "order" })`,
		)
	}
	e.config(once, live("wrong-password")).fails("apply").Has("does not run", "unauthorized").Lacks("wrong-password")
	equal(t, e.Sent("PUT /_replicator/live"), 1) // more could lock the user out
	equal(t, e.Status("GET /_replicator/live"), 404)
	equal(t, e.IDs("/notes/_all_docs"), []string{"other"})

	e.config(
		once,
		live(password),
		`output "states" { value = [cloudant_replication.once.state, cloudant_replication.live.state] }`,
	).converge()
	equal(t, e.output("states"), []string{"completed", "running"})
	e.ok("state", "pull").Lacks(password)
	e.config(once, live(password)).ok("apply")
	e.reimports("cloudant_replication.live", "live")
	e.reimports("cloudant_replication.once", "once")

	e.config(once, live("wrong-password")).fails("apply").Has("unauthorized")
	e.Do("PUT /orders/later", `{"type":"order"}`)
	e.Eventually("the old job copies again", func() bool { return e.Status("GET /copy/later") == 200 })
	equal(t, e.Status("GET /copy/other"), 404)
	e.Edit("/_replicator/live", object{"selector": object{"type": "note"}})
	e.config(once, live(password)).converge().Has("1 changed")
	e.ok("destroy")
	equal(t, e.IDs(`/_replicator/_all_docs?start_key="a"`), []string{})
}

func TestReplicationFanInWarnsAtTen(t *testing.T) {
	e := newEstate(t)
	e.WithData("all")
	e.Do("PUT /_replicator/old", fmt.Sprintf(`{"source":"%[1]s/all","target":"%[1]s/all/"}`, e.Server.LoginURL()))
	feeds := func(count int) (config string) {
		for n := range count {
			config += e.replication(fmt.Sprint("r", n), fmt.Sprint("source", n), "all", "x")
		}
		return config
	}
	e.config(feeds(8)).ok("plan").Lacks("fan_in")
	e.config(feeds(9)).ok("plan").Has("[replication_fan_in]", "10 replications").Lacks(e.Server.Password)
}

// staleLogin hands out a cookie that the server's secret did not sign.
func staleLogin(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
	cookie := fmt.Appendf(nil, "admin:%X:%s", time.Now().Unix(), strings.Repeat("x", 32))
	session := base64.RawURLEncoding.EncodeToString(cookie)
	w.Header().Set("Set-Cookie", "AuthSession="+session+"; Version=1; Max-Age=600; Path=/")
	fmt.Fprint(w, `{"ok":true}`)
}

func TestReplicationStartsOnceMoreWhenItsSessionIsRefused(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	source := testenv.ProxyFor(t, e.Server.URL)
	job := e.replication("copy", "orders", "copy", e.Server.Password, `create_target = true`)
	e.config(strings.Replace(job, e.Server.URL, source.URL, 1))

	source.Use(testenv.On(`^POST /_session$`, staleLogin))
	e.fails("apply").Has("does not run", "unauthorized")
	equal(t, e.Sent("PUT /_replicator/copy"), 2)
	equal(t, e.Status("GET /_replicator/copy"), 404)

	source.Use(testenv.On(`^POST /_session$`, testenv.Times(1, staleLogin)))
	e.converge()
	equal(t, e.Status("GET /copy/p:kept"), 200)
}

func TestReplicationStartsAgainWhenItsLoginLosesTheConnection(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	source := testenv.ProxyFor(t, e.Server.URL)
	job := e.replication("copy", "orders", "copy", e.Server.Password, `create_target = true`)
	e.config(strings.Replace(job, e.Server.URL, source.URL, 1))

	source.Use(testenv.On(`^POST /_session$`, testenv.Reset))
	e.fails("apply").Has("does not run", "closed the connection")
	equal(t, e.Sent("PUT /_replicator/copy"), 3)
	equal(t, e.Status("GET /_replicator/copy"), 404)

	source.Use(testenv.On(`^POST /_session$`, testenv.Times(2, testenv.Reset)))
	e.converge()
	equal(t, e.Status("GET /copy/p:kept"), 200)
}

func TestReplicationsNeedOnlyTheSchedulersListings(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders", "copy")
	for _, status := range []int{http.StatusForbidden, http.StatusNotFound} {
		e.Proxy.Use(testenv.On(`^GET /_scheduler/docs/`, testenv.Reply(status, `{"error":"refused","reason":"No."}`)))
		e.config(e.replication("live", "orders", "copy", e.Server.Password, continuous, untilCaught)).converge()
		e.ok("destroy")
		equal(t, e.Do("GET /_scheduler/jobs")["jobs"], []any{})
	}
}

func TestAJobInAnotherReplicatorDatabaseIsNamed(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders", "copy")
	e.Do("PUT /team%2F_replicator")
	e.Do("PUT /team%2F_replicator/nightly", fmt.Sprintf(`{"source":"%[1]s/orders","target":"%[1]s/copy"}`, e.Server.LoginURL()))
	e.config(`data "cloudant_inventory" "all" {}`).ok("plan").
		Has("The list leaves out some replications", `"nightly" in team/_replicator`).
		Lacks(e.Server.Password)
}
