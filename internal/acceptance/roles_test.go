package acceptance

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// These tests hold each task to the role that the authentication guide names for it.

// as has later commands sign in by IAM to Cloudant, with some roles.
func (e *estate) as(roles ...testenv.Role) *testenv.Grant {
	iam := &testenv.IAM{Server: e.Server}
	grant := &testenv.Grant{Roles: roles}
	e.setenv(iam.Environment(e.Proxy.URL)...)
	e.Proxy.Use(iam.Layer, grant.Layer, testenv.Gen1)
	return grant
}

func TestAPlanNeedsOnlyAReaderAndAnApplyAManager(t *testing.T) {
	a := withStore(newEstate(t))
	estate := func(views string) *estate {
		return a.config(clock,
			orders(`partitioned = true`),
			reports(views),
			block("index", "main", inOrders, `name = "main"`, `fields = ["type"]`, servesType),
			block("document_rules", "rules", inOrders, `max_array_length = 5`),
			block("document", "settings", inOrders, `document_id = "p:settings"`, `json = "{}"`),
			block("backup", "orders", inOrders, a.archiveURL()),
			events(`retain = 0`, `on_expiry = "archive"`, a.archiveURL(), `design_documents = { reports = { `+views+` } }`),
		)
	}
	a.at("2020-01-01").as(testenv.Reader)
	estate(totalsView).ok("plan").Has("7 to add")
	a.fails("apply").Has("HTTP 403", "Manager")
	equal(t, a.Databases(), []string{})

	a.as(testenv.Manager)
	a.converge()
	a.WithData("orders", "events_2020_01")

	a.as(testenv.Reader)
	a.settled()
	a.at("2020-02-01")
	estate(countsView).ok("plan", "-out=plan").Has("will expire 1 database", "will rebuild indexes")
	a.as(testenv.Manager)
	a.ok("apply", "plan")
	equal(t, a.Databases(), []string{"events_2020_02", "events_2020_03", "orders"})
}

func TestAccessUsersAndReplicationsNeedAManagerEvenToPlan(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders", "copy")
	e.config(
		block("database_security", "s", `database = "orders"`, `members = { names = ["ann"] }`),
		block("user", "ann", `name = "ann"`, `password_wo = "a-long-password"`),
		e.replication("copy", "orders", "copy", e.Server.Password, continuous, untilCaught),
	)
	e.as(testenv.Manager)
	e.converge()
	equal(t, e.IDs("/copy/_all_docs"), []string{"p:kept"})

	e.as(testenv.Reader, testenv.Monitor)
	e.fails("plan").Has("/orders/_security got HTTP 403", "/_users/", "/_replicator/copy")

	grant := e.as(testenv.Manager)
	e.ok("destroy")
	equal(t, e.Status("GET /_replicator/copy"), 404)
	printed{T: t, Text: fmt.Sprint(grant.Refused())}.Has("GET /_scheduler/docs/_replicator/copy")
}

func TestDataSourcesNeedOnlyAReader(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true")
	e.WithData("orders", "events_2020_01")
	e.Do("PUT "+reportsPath, mapOnly(totalsMap))
	e.as(testenv.Reader)
	const onOrders = `database = "orders"`
	data := func(kind string, arguments ...string) string {
		return "data" + strings.TrimPrefix(block(kind, "d", arguments...), "resource")
	}
	e.config(
		data("account"),
		data("audit"),
		data("databases"),
		data("database", `name = "orders"`),
		data("database_series", `prefix = "events"`, `period = "month"`),
		data("partition", onOrders, `key = "p"`),
		data("document", onOrders, `document_id = "p:kept"`),
		data("design_document", onOrders, `name = "reports"`),
		data("view", onOrders, `design_document = "reports"`, `name = "by_user"`, `partition = "p"`),
		data("query_plan", onOrders, `query = jsonencode({ selector = { type = "order" } })`),
		data("inventory"),
		`output "rows" { value = length(data.cloudant_view.d.rows) }`,
		`output "found" { value = data.cloudant_inventory.d.objects[*].id }`,
	).ok("apply", "-json").Has("The list leaves out _users", "The list leaves out access lists")
	equal(t, e.output("rows"), 1)
	printed{T: t, Text: fmt.Sprint(e.output("found"))}.Has("orders:reports")
}

func TestAnAccountsBackupNeedsOnlyAReader(t *testing.T) {
	v := newVault(t)
	v.WithData("gone", "idle")
	v.as(testenv.Reader)
	v.at("2020-01-01").config(clock, v.accountBackup(`databases = ["*"]`))
	v.converge().Has("A backup leaves out the access list")

	v.Do("PUT /orders/later", "{}")
	v.Do("DELETE /gone")
	v.at("2020-01-02").converge().Lacks("Warning")
	equal(t, v.output("backups"), object{"idle": 1, "orders": 2})
	equal(t, v.output("departed"), []string{"gone"})
	equal(t, len(v.listed()), 4)
}

func TestABackupNeedsOnlyAReader(t *testing.T) {
	v := newVault(t)
	v.Do("PUT /orders/_security", `{"members":{"names":["ann"]}}`)
	v.folder.StoreProxy.Use(testenv.WithRetention)
	nightly := func(night int) *estate {
		return v.config(block("backup", "orders", `database = "orders"`, v.archiveURL(), `incremental = true`,
			fmt.Sprintf(`triggers = { night = "%d" }`, night)))
	}
	const warning = "A backup leaves out the access list"
	v.as(testenv.Reader)
	nightly(1).ok("plan").Has(warning)
	v.converge().Has(warning)
	v.Do("PUT /orders/later", "{}")
	nightly(2).converge().Lacks("Warning")

	v.as(testenv.Manager)
	newest := v.newest()
	equal(t, newest.IsIncremental(), true)
	equal(t, newest.Database.SecurityUnread, true)
	v.config(restored("copy", newest.At.String())).ok("apply")
	equal(t, v.IDs("/copy/_all_docs"), []string{"later", "p:kept"})
}

func TestDocumentsAndAMigrationsCopyNeedOnlyAWriter(t *testing.T) {
	a := newMove(t)
	a.as(testenv.Writer)
	a.config(block("document", "settings", `database = "old"`, `document_id = "settings"`, `json = "{}"`)).converge()
	a.ok("destroy")

	a.moving("copy", bySource).converge()
	equal(t, a.IDs("/new/_all_docs"), []string{"old:a"})
	a.as(testenv.Reader)
	a.settled()
	a.moving("cutover", bySource).ok("plan")

	a.as(testenv.Writer)
	a.fails("apply").Has("Manager role")
	equal(t, a.takesWrites("old"), true)

	a.as(testenv.Manager)
	a.converge()
	equal(t, a.takesWrites("old"), false)
	a.as(testenv.Reader)
	a.settled().Lacks("Warning")
	a.moving("retire", bySource).ok("plan")
	a.as(testenv.Manager)
	a.converge()
	equal(t, a.Databases(), []string{"new"})
}
