//go:build slow

package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestClusterLifeOfAnEstate(t *testing.T) {
	c := newClustered(t)
	shop := func(view string, more ...string) string {
		return orders(more...) +
			reports(view) +
			block("index", "i", inOrders, `name = "i"`, `fields = ["total"]`) +
			block("document", "d", inOrders, `document_id = "settings"`, `json = "{}"`) +
			block("database_security", "s", inOrders, `members = { names = ["ann"] }`) +
			c.series(append(more, `design_documents = { reports = { `+view+` } }`)...)
	}
	c.at("2020-01-01").config(shop(totalsView)).converge().Has("6 added")
	c.insert("orders", 500)
	c.update(expiring, c.insert(expiring, 500)[:100])
	c.plant(expiring)
	c.catchUp()

	check(t, os.Remove(filepath.Join(c.Dir, "terraform.tfstate")))
	c.config(shop(totalsView),
		importBlock("cloudant_database.orders", "orders"),
		importBlock("cloudant_design_document.reports", "orders:reports"),
		importBlock("cloudant_index.i", "orders:i:i"),
		importBlock("cloudant_document.d", "orders:settings"),
		importBlock("cloudant_database_security.s", "orders"),
		importBlock("cloudant_database_series.events", "events:month"),
	)
	c.Writes()
	c.converge().Has("6 imported, 0 added")
	equal(t, c.Writes(), []string{})

	c.config(shop(countsView)).converge().Has("will rebuild indexes")
	total := c.Do("GET /orders/_design/reports/_view/totals?key=%22order%22")["rows"].([]any)[0]
	equal(t, total.(object)["value"], 500)
	equal(t, c.Designs("orders"), []string{"_design/i", "_design/reports"})

	c.catchUp()
	before := c.everything(expiring)
	c.at("2020-02-01").converge().Has("will expire 1 database").Lacks(weakerCheck)
	equal(t, c.Databases(), append(months("2020_02", "2020_03"), "orders"))
	c.onlyWholeArchives(expiring)

	copied := c.restoredFrom("copy", c.archives()[0])
	c.config(shop(countsView), copied).converge()
	c.catchUp()
	equal(t, c.everything("copy"), before)

	c.fails("destroy").Has("Refusing to destroy data")
	c.config(shop(countsView, force), copied).converge()
	c.ok("destroy")
	equal(t, c.Databases(), []string{})
}

// With stock settings, a node that has just come back serves its old data while it catches up.
func TestClusterExpiresAYearJustAfterANodeReturns(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(c.series(`ahead = 11`)).ok("apply")
	year := c.Databases()
	equal(t, len(year), 12)
	c.at("2021-01-01").ok("plan", "-out=roll.plan")

	returning := c.cluster.Nodes[0]
	returning.Kill()
	for _, name := range year {
		c.insert(name, 2000)
	}
	check(t, returning.Restart(t.Context()))
	output, err := c.Run(t.Context(), "apply", "roll.plan")
	t.Logf("just after the node returned: %v\n%s", err, output)
	c.onlyWholeArchives(year...)

	c.catchUp()
	c.converge()
	for _, name := range year {
		equal(t, fmt.Sprint(name, c.Status("GET /"+name), len(c.archivesOf(name))), fmt.Sprint(name, 404, 1))
	}
	c.lostNothing(year...)
}

// The fault runs are worth something only if their count of lost writes notices a provider that trusts one copy.
func TestClusterAnExpiryLosesWritesWithoutTheCheckOfCopies(t *testing.T) {
	c := newClustered(t)
	c.at("2020-01-01").config(c.series()).ok("apply")
	c.insert(expiring, 5)
	c.lag(0, func() { c.insert(expiring, 20) })
	// The quickest copy answers a read. In maintenance mode, the other two never do.
	setMaintenance := func(value string) {
		for _, node := range c.cluster.Nodes[1:] {
			check(t, node.Do(t.Context(), "PUT /_node/_local/_config/couchdb/maintenance_mode", []byte(value), nil))
		}
	}
	setMaintenance(`"true"`)
	defer setMaintenance(`"false"`) // other tests get this cluster next

	c.at("2020-02-01").fails("apply").Has("is still a member", "too few copies can be read")
	c.Proxy.Use(testenv.HideCopies)
	c.ok("apply")

	equal(t, len(c.Lost(expiring)), 20)
}
