//go:build slow

package acceptance

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// Each of these tests begins with a released provider, and goes on with today's.

// released makes a new estate that uses a release.
func released(t *testing.T, release *testenv.Release) *estate {
	t.Helper()
	e := newEstate(t)
	e.CLI = release.SharedCLI(t)
	return e
}

// fromEachRelease runs a test on a new estate of each release.
func fromEachRelease(t *testing.T, test func(t *testing.T, e *estate)) {
	t.Helper()
	t.Parallel()
	for _, release := range []*testenv.Release{testenv.Release010, testenv.Release020} {
		t.Run(release.Version, func(t *testing.T) { test(t, released(t, release)) })
	}
}

// upgrade installs today's provider, and ends all faults. The state and the cache stay.
func (e *estate) upgrade() {
	e.T.Helper()
	e.CLI = testenv.SharedCLI(e.T)
	check(e.T, os.RemoveAll(filepath.Join(e.Dir, ".terraform")))
	check(e.T, os.Remove(filepath.Join(e.Dir, ".terraform.lock.hcl")))
	e.ok("init")
	e.Proxy.Use()
	e.Proxy.Requests()
}

// beforeAnExpiry takes an estate to one apply before it archives a member.
func beforeAnExpiry(e *estate, attributes ...string) archiving {
	e.T.Helper()
	a := withStore(e)
	a.at("2020-01-01").config(a.series(attributes...)).ok("apply")
	a.WithData(expiring)
	a.at("2020-02-01")
	return a
}

// shopOfEveryKind has one resource of each kind but the series.
func (e *estate) shopOfEveryKind() string {
	return orders(force) +
		reports(totalsView) +
		block("index", "by_total", inOrders, `name = "by-total"`, `fields = ["total"]`) +
		block("document", "settings",
			inOrders,
			`document_id = "settings"`,
			`json = jsonencode({ type = "settings", rate = 1.5, tags = ["a", "b"] })`,
		) +
		block("document_rules", "orders", inOrders, `required_fields = ["type"]`) +
		block("database_security", "orders", inOrders, `members = { roles = ["shop"] }`) +
		block("user", "ann", `name = "ann"`, `roles = ["shop"]`, `password_wo = "ann-password"`) +
		block("database", "mirror", `name = "mirror"`, force) +
		e.replication("mirror", "orders", "mirror", e.Server.Password,
			`continuous = true`,
			`selector = jsonencode({ type = "order" })`,
			`depends_on = [cloudant_database.orders, cloudant_database.mirror]`,
		)
}

func TestUpgradeOfEveryKindOfResource(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, e *estate) {
		settings := []string{
			`partitioned = true`,
			seriesViews,
			`indexes = { by-type = { fields = ["type"] } }`,
			`security = { members = { names = ["ann"] } }`,
			force,
		}
		a := beforeAnExpiry(e, settings...)
		a.plant(expiring)
		january := a.everything(expiring)
		a.ok("apply")
		oldArchive := a.archives()[0]
		config := a.series(settings...) + a.shopOfEveryKind() + a.restoredFrom("copy", oldArchive)
		a.config(config).converge()

		// With or without a refresh, nothing changes but the generated validator, which no longer freezes documents.
		a.upgrade()
		onlyRules := []string{"cloudant_document_rules.orders will be updated in-place", "0 to add, 1 to change, 0 to destroy"}
		a.ok("plan", "-refresh=false").Has(onlyRules...).Lacks("Warning")
		a.ok("apply").Has(onlyRules...).Lacks("Warning")
		a.settled().Lacks("Warning")
		const writeRules = "PUT /orders/_design/document-rules"
		const writeTrial = writeRules + "--trial--terraform-staged" // as for any new function: once to try it, once to delete it
		equal(t, a.Writes(), []string{writeTrial, writeTrial, writeRules})
		equal(t, a.everything("copy"), january)
		status, _, err := a.Server.Send(t.Context(), url.UserPassword("ann", "ann-password"), "GET /orders", nil)
		check(t, err)
		equal(t, status, http.StatusOK)

		// A roll archives a member that the release made, and makes one like the others.
		const february = "events_2020_02"
		a.WithData(february)
		a.at("2020-03-01").converge()
		equal(t, a.Databases(), []string{"copy", "events_2020_03", "events_2020_04", "mirror", "orders"})
		equal(t, a.Designs("events_2020_04"), a.Designs("events_2020_03"))
		equal(t, a.Do("GET /events_2020_04/_security"), a.Do("GET /events_2020_03/_security"))
		archives := a.archives()
		equal(t, len(archives), 2)
		equal(t, archives[0], oldArchive)
		printed{T: t, Text: archives[1]}.Has(february)
		printed{T: t, Text: a.unzipped(archives[1])}.Has("p:kept")

		// The release's archive restores leaf by leaf.
		a.config(config, block("database", "again",
			`name = "again"`,
			fmt.Sprintf(`restore_from = "s3://%s/%s"`, testenv.Bucket, oldArchive),
			force,
		)).converge()
		equal(t, a.everything("again"), january)
		equal(t, a.Do("GET /again")["props"], object{"partitioned": true})

		a.ok("destroy")
		equal(t, a.Databases(), []string{})
		equal(t, a.Status("GET /_users/org.couchdb.user:ann"), http.StatusNotFound)
		equal(t, a.Status("GET /_replicator/mirror"), http.StatusNotFound)
		equal(t, a.archives(), archives)
	})
}

// killedBehindItsFence is an estate whose expiring member the released provider has left fenced.
func killedBehindItsFence(t *testing.T, e *estate) archiving {
	t.Helper()
	a := beforeAnExpiry(e)
	a.Proxy.Use(testenv.On(`/_changes$`, a.KillProvider))
	a.fails("apply")
	equal(t, a.Status("POST /"+expiring, "{}"), http.StatusForbidden)
	return a
}

func TestUpgradeFinishesAKilledExpiry(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, e *estate) {
		a := killedBehindItsFence(t, e)

		a.upgrade()
		a.converge()
		equal(t, a.Databases(), months("2020_02", "2020_03"))
		equal(t, len(a.archives()), 1)
		printed{T: t, Text: a.unzipped(a.archives()[0])}.Has("p:kept").Lacks("fence")
	})
}

func TestUpgradeFinishesAnExpiryKilledBeforeItsDelete(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, e *estate) {
		a := beforeAnExpiry(e)
		a.Proxy.Use(testenv.On(`^DELETE /`+expiring+`$`, a.KillProvider))
		a.fails("apply")
		archives := a.archives()
		equal(t, len(archives), 1)
		equal(t, a.Status("POST /"+expiring, "{}"), http.StatusForbidden)
		check(t, a.ClearCache())

		a.upgrade()
		a.converge()
		equal(t, a.Databases(), months("2020_02", "2020_03"))
		equal(t, a.archives()[0], archives[0])
		printed{T: t, Text: a.unzipped(archives[0])}.Has("p:kept")
	})
}

func TestUpgradeLiftsTheFenceOfAHeldMember(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, e *estate) {
		a := killedBehindItsFence(t, e)

		a.upgrade()
		a.config(a.series(`hold = ["` + expiring + `"]`)).converge().Has("still blocks writes")
		equal(t, a.IDs("/"+expiring+"/_all_docs"), []string{"p:kept"})
		equal(t, a.Status("POST /"+expiring, "{}"), http.StatusCreated)
		equal(t, a.archives(), []string{})
	})
}

func killedCreate(t *testing.T, release *testenv.Release) *estate {
	t.Helper()
	e := released(t, release)
	e.Proxy.Use(testenv.On(`^PUT /orders$`, testenv.AfterServing(e.KillProvider)))
	e.config(orders()).fails("apply")
	e.Do("PUT /orders/kept", "{}")
	e.upgrade()
	return e
}

func TestUpgradeFinishesAKilledDatabaseCreate(t *testing.T) {
	e := killedCreate(t, testenv.Release020)

	e.converge().Has("Finishing an interrupted create")
	equal(t, e.IDs("/orders/_all_docs"), []string{"kept"})
}

func TestUpgradeAsksToImportAKilledCreateOfTheFirstRelease(t *testing.T) {
	e := killedCreate(t, testenv.Release010)

	e.fails("apply").Has("import {")
	e.config(orders(), importBlock("cloudant_database.orders", "orders")).converge()
	equal(t, e.IDs("/orders/_all_docs"), []string{"kept"})
}

func failedSeriesCreate(t *testing.T, release *testenv.Release) *estate {
	t.Helper()
	e := released(t, release)
	refusal := testenv.Reply(http.StatusBadRequest, `{"error":"bad_request","reason":"no"}`)
	e.Proxy.Use(testenv.On(`^PUT /events_2020_02/_design`, refusal))
	e.at("2020-01-01").config(clock, events(`ahead = 3`, seriesViews)).fails("apply")
	e.Do("PUT /events_2020_02/kept", "{}")
	check(t, e.ClearCache())
	e.upgrade()
	return e
}

func TestUpgradeResumesAFailedSeriesCreate(t *testing.T) {
	e := failedSeriesCreate(t, testenv.Release020)

	e.converge()
	equal(t, e.Databases(), months("2020_01", "2020_02", "2020_03", "2020_04"))
	equal(t, e.IDs("/events_2020_02/_all_docs"), []string{"_design/reports", "kept"})
}

func TestUpgradeAsksToAdoptAFailedSeriesCreateOfTheFirstRelease(t *testing.T) {
	e := failedSeriesCreate(t, testenv.Release010)

	e.fails("apply").Has("adopt_existing = true")
	e.config(clock, events(`ahead = 3`, seriesViews, `adopt_existing = true`)).converge()
	equal(t, e.Databases(), months("2020_01", "2020_02", "2020_03", "2020_04"))
	equal(t, e.IDs("/events_2020_02/_all_docs"), []string{"_design/reports", "kept"})
}

// A state from before documents were counted says nothing of them, so it must not pass for empty.
func TestUpgradeStopsAtADatabaseThatIsGone(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, e *estate) {
		e.at("2020-01-01").config(orders(), clock, events()).converge()
		e.WithData("orders", expiring)
		e.Do("DELETE /orders")
		e.Do("DELETE /" + expiring)

		e.upgrade()
		e.fails("apply").Has("The database orders is gone", "The database "+expiring+" is gone")
		equal(t, e.Writes(), []string{})
	})
}

func TestUpgradeResumesAFailedRestore(t *testing.T) {
	fromEachRelease(t, func(t *testing.T, e *estate) {
		a := beforeAnExpiry(e)
		check(t, a.Server.Fill(t.Context(), expiring, 1500))
		archived := a.IDs("/" + expiring + "/_all_docs")
		a.ok("apply")
		full := testenv.Reply(http.StatusPaymentRequired, `{"error":"payment_required","reason":"full"}`)
		a.Proxy.Use(testenv.On(`_bulk_docs$`, onlyTheFirstPasses(full)))
		a.config(a.series(), a.restoredFrom("copy", a.archives()[0])).fails("apply").Has("next apply resumes")
		if count := len(a.IDs("/copy/_all_docs")); count == 0 || count == len(archived) {
			t.Fatalf("the restore did not stop halfway, but at %d documents", count)
		}
		a.Do("PUT /copy/written-meanwhile", "{}")
		check(t, a.ClearCache())

		a.upgrade()
		a.converge()
		equal(t, a.IDs("/copy/_all_docs"), slices.Concat(archived, []string{"written-meanwhile"}))
	})
}

// A team may restore with an older provider than the one that took the backup.
func TestUpgradeLeavesNoIncrementalThatTheFirstReleaseTakesForWhole(t *testing.T) {
	a := withStore(released(t, testenv.Release010))
	a.WithData("orders")
	v := vaultOf(a, a.url())
	full := v.next()
	whole := a.everything("orders")
	a.Do("POST /orders", `{"total":1}`)
	incremental := v.incremental()

	a.config(restoreEach(urlsOf(incremental))).fails("apply").Has(filepath.Base(incremental.At.Path))
	equal(t, a.Databases(), []string{"orders"})

	a.config(restoreEach(urlsOf(full.Archive))).converge()
	equal(t, a.everything("restored0"), whole)
}

// onlyTheFirstPasses lets one request reach the server, and then has a layer answer the rest.
// They wait for the first, since the provider would cancel it once another had failed.
func onlyTheFirstPasses(rest testenv.Layer) testenv.Layer {
	var first sync.Once
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		passed := false
		first.Do(func() {
			passed = true
			next.ServeHTTP(w, r)
		})
		if !passed {
			rest(w, r, next)
		}
	}
}
