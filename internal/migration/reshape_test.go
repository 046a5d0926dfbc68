package migration_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

// splitOrders gives each order an id that does not depend on its customer.
const splitOrders = `var orders = (doc.orders || []).map(order => ({ id: "order-" + order.n, doc: order }));
  delete doc.orders;
  return orders.concat({ doc: doc });`

func newReshaper(t *testing.T, transform string) *mover {
	t.Helper()
	m := newMover(t, "")
	m.transform = transform
	return m
}

func orders(numbers ...int) object {
	listed := []object{}
	for _, n := range numbers {
		listed = append(listed, object{"n": n})
	}
	return object{"orders": listed}
}

func (m *mover) addCustomer(id string, numbers ...int) {
	m.T.Helper()
	m.Do("PUT /old/"+id, `{"secret":"hunter2"}`)
	m.Edit("/old/"+id, orders(numbers...))
}

func (m *mover) addConflict(id, rev, fields string) {
	m.T.Helper()
	m.Do("POST /old/_bulk_docs", fmt.Sprintf(`{"new_edits":false,"docs":[{"_id":%q,"_rev":%q,%s}]}`, id, rev, fields))
}

// hasOnly checks the target's live ids, and that each document there has one branch.
func (m *mover) hasOnly(ids ...string) {
	m.T.Helper()
	equal(m.T, m.IDs("/new/_all_docs"), ids)
	for id, leaves := range m.HeldLeaves("new") {
		equal(m.T, []any{id, len(leaves)}, []any{id, 1})
	}
}

func TestItemsComeAndGo(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1, 2)
	equal(t, m.copy().Counts, migration.Counts{Copied: 1, Written: 3})
	unchanged := m.Rev("/new/order-1")

	m.Edit("/old/ann", orders(1, 3))
	m.copy()
	m.hasOnly("ann", "order-1", "order-3")

	m.Edit("/old/ann", orders(1, 2))
	m.cutOver()
	m.hasOnly("ann", "order-1", "order-2")
	equal(t, m.Rev("/new/order-1"), unchanged)
}

func TestANewItemCostsOneWrite(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1, 2, 3)
	m.copy()

	var read, written testenv.Tally
	m.Proxy.Use(
		testenv.On(`^POST /new/_bulk_get$`, read.InRequests(`"id":`)),
		testenv.On(`^POST /new/_bulk_docs$`, written.InRequests(`"_id":`)),
	)
	m.Edit("/old/ann", orders(1, 2, 3, 4))
	m.copy()
	equal(t, []int64{read.Take(), written.Take()}, []int64{1, 1})
}

func TestAnItemMayChangeItsOwner(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1, 2)
	m.addCustomer("bob", 3)
	m.copy()

	m.Edit("/old/bob", orders(1, 2))
	m.fails(copyStep).Has(`"bob" of "old"`, `"ann" of "old" has the same place`, "have transform give")

	m.Edit("/old/ann", orders(3))
	equal(t, m.cutOver().Written, 5)
	m.hasOnly("ann", "bob", "order-1", "order-2", "order-3")
}

func TestAChangedRecipeReplacesWhatTheEarlierOneWrote(t *testing.T) {
	m := newMover(t, `return {};`)
	m.addCustomer("ann", 1)
	m.copy()

	m.place = ""
	for _, version := range []int{1, 2, 1} {
		m.transform = fmt.Sprintf(`return [{ doc: { version: %[1]d } }, { id: "v%[1]d" }];`, version)
		m.copy()
		m.hasOnly("ann", fmt.Sprint("v", version))
		equal(t, m.Do("GET /new/ann")["version"], version)
	}

	m.transform = ""
	m.place = bySource
	m.isMigrated(m.cutOver(), func(_ string, winner testenv.HeldLeaf) (string, string) { return "new", "old:" + winner.ID })
}

func TestARepeatWithNoLedgerWritesNothing(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1)
	m.copy()
	check(t, m.work().RemoveLedger(t.Context(), *m.record))
	m.record = nil

	m.Proxy.Requests()
	equal(t, m.cutOver().Written, 2)
	equal(t, m.Sent("POST /new/_bulk_docs"), 0)
}

// The write is held back as if it were on its way when its run was killed.
func TestAKilledRunsWriteThatLandsLateIsClearedUp(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1, 2)
	var held []byte
	m.Proxy.Use(testenv.On(`^POST /new/_bulk_docs$`, testenv.WhenBody(func(body []byte) bool {
		held = body
		return true
	}, testenv.Reply(http.StatusPaymentRequired, `{"error":"payment_required","reason":"Later."}`))))
	m.fails(copyStep)
	m.Proxy.Use()

	m.Edit("/old/ann", object{"orders": []object{{"n": 1, "paid": true}}})
	m.copy()
	m.Do("POST /new/_bulk_docs", string(held))

	m.cutOver()
	m.HoldShapes(intoNew, testenv.Shapes{"new ann": {"secret": "hunter2"}, "new order-1": {"n": 1, "paid": true}})
}

func TestAnOutputNeverReplacesTheApplicationsDocument(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1)
	m.Do("PUT /new/order-1", `{"mine":true}`)
	m.fails(copyStep).Has(`"ann" of "old"`, `"order-1" that this migration did not write`, "have transform choose")

	m.Remove("/new/order-1")
	m.copy()
	m.Edit("/new/order-1", object{"mine": true})
	m.fails(cutoverStep).Has(`"order-1" that this migration did not write, or that was edited there`)
	equal(t, m.Do("GET /new/order-1")["mine"], true)

	m.Remove("/new/order-1")
	m.cutOver()
	m.HoldShapes(intoNew, testenv.Shapes{"new ann": {"secret": "hunter2"}, "new order-1": {"n": 1}})
}

func TestALateWriteLeavesTheApplicationsOtherOrdersAlone(t *testing.T) {
	m := newReshaper(t, splitOrders)
	m.addCustomer("ann", 1, 2, 3)
	m.cutOver()
	m.takeFenceOff("old")
	m.Edit("/new/order-1", object{"mine": true})
	m.Remove("/new/order-2")

	m.Edit("/old/ann", orders(1, 2, 4))
	equal(t, m.ok(lateStep).Late, 1)
	m.hasOnly("ann", "order-1", "order-4")

	m.takeFenceOff("old")
	m.Edit("/old/ann", orders(2, 4))
	m.fails(retireStep).Has(`skip_late_writes = ["old:ann"]`)
	m.skip = []string{"old:ann"}
	m.ok(retireStep)
	equal(t, m.Do("GET /new/order-1")["mine"], true)
}

func TestConflictsAreResolvedOnlyOnRequest(t *testing.T) {
	m := newReshaper(t, `return [{ doc: { seen: [doc].concat(conflicts).map(revision => revision.n) } }];`)
	m.addConflict("a", "1-b", `"n":1`)
	m.addConflict("a", "2-a", `"n":2`)
	m.addConflict("a", "1-a", `"n":0`)
	m.addConflict("a", "9-z", `"n":9,"_deleted":true`)
	m.previewFails().Has(`"a" of "old"`, "3 revisions in conflict", "resolve_conflicts = true")
	m.fails(copyStep).Has(`"a" of "old"`, "3 revisions in conflict")

	m.resolveConflicts = true
	equal(t, m.copy().ResolvedConflicts, 1)
	m.HoldShapes(intoNew, testenv.Shapes{"new a": {"seen": []int{2, 1, 0}}})

	m.transform = ""
	m.copy()
	m.HoldShapes(intoNew, testenv.Shapes{"new a": {"n": 2}})
	m.Remove("/old/a")
	m.cutOver()
	m.HoldShapes(intoNew, testenv.Shapes{"new a": {"n": 1}})
}

func TestBadOutputsNameTheDocumentAndChangeNoSource(t *testing.T) {
	m := newReshaper(t, "")
	m.addCustomer("ann", 1)
	before := m.Do("GET /old")["update_seq"]
	for transform, cause := range map[string]string{
		`return [{ id: doc.user.name }];`:                          "transform failed on it, as it threw TypeError",
		`return [{ id: "x" }, {}, { id: "x" }];`:                   `number 1 and 3 both have the id "x"`,
		`return [{ doc: { _deleted: true } }];`:                    `the field "_deleted"`,
		`return [{ doc: { a: "x".repeat(1 << 20) } }];`:            "over 1 MB",
		`return Array(10001).fill({});`:                            "the limit for one document is 10000",
		`return [{ id: "_design/x" }];`:                            "have transform return another",
		`return [{ database: "other" }];`:                          `transform chose the database "other"`,
		`return [{ doc: { _attachments: { a: { data: "" } } } }];`: "cannot create an attachment",
		`return [{ doc: { _attachments: [] } }];`:                  "not a stub",
	} {
		m.transform = transform
		m.previewFails().Has(`"ann" of "old"`, cause).Lacks("hunter2")
		m.fails(cutoverStep).Has(`"ann" of "old"`, cause).Lacks("hunter2")
	}
	equal(t, m.Do("GET /old")["update_seq"], before)
	equal(t, m.IDs("/new/_all_docs"), []string{})

	m.transform = `this.n = (this.n || 0) + 1; return [{ doc: { n: this.n } }];`
	m.addCustomer("bob")
	m.previewFails().Has("transform gave two different results")
}

func TestADocumentMayHaveAsManyOutputsAsTheLimit(t *testing.T) {
	m := newReshaper(t, `return Array.from({ length: doc.count }, (_, i) => ({ id: "item-" + i, doc: {} }));`)
	m.Do("PUT /old/a", `{"count":10000}`)
	equal(t, m.copy().Written, 10_000)

	m.Edit("/old/a", object{"count": 9_999})
	equal(t, m.cutOver().Written, 9_999)
	equal(t, m.Do("GET /new")["doc_count"], 9_999)
}

func TestAPreviewCountsAndJudgesTheOutputs(t *testing.T) {
	m := newReshaper(t, `return doc.stay ? null : [{ id: "big", doc: { orders: Array(100).fill({}) } }, { doc: {} }];`)
	m.Do("PUT /old/a", `{"_attachments":{"f":{"data":"AA=="}}}`)
	m.Do("PUT /old/b", `{"stay":true}`)

	equal(t, m.previewPasses(), migration.Preview{
		Examples: []migration.Example{
			{Source: "old", ID: "a", Places: []migration.Place{{Target: "new", ID: "big"}, {Target: "new", ID: "a"}}},
			{Source: "old", ID: "b"},
		},
		Counts:   migration.Counts{Copied: 1, Skipped: 1, Written: 2, DroppedAttachments: 1},
		Breaches: map[policy.RuleID][]string{policy.EmbeddedCollection: {"big"}},
	})

	m.transform = ""
	m.place = `delete doc.stay; return {};`
	equal(t, m.previewPasses().Edited, &migration.Example{Source: "old", ID: "b"})
}

func attachment(contentType string, data []byte) string {
	return fmt.Sprintf(`{"content_type":%q,"data":%q}`, contentType, base64.StdEncoding.EncodeToString(data))
}

func TestAnOutputKeepsTheAttachmentsWhoseStubsItHas(t *testing.T) {
	m := newReshaper(t, `return [
	  { doc: { _attachments: { renamed: doc._attachments.text, lost: conflicts[0]._attachments.lost } } },
	  { id: "scans", doc: { _attachments: { one: doc._attachments.one, two: doc._attachments.two } } }];`)
	m.resolveConflicts = true
	m.addConflict("a", "1-a", `"_attachments":{"lost":`+attachment("image/png", []byte{1})+`}`)
	m.addConflict("a", "1-b", fmt.Sprintf(`"_attachments":{"text":%s,"dropped":%s}`,
		attachment("text/plain", []byte(strings.Repeat("words ", 99))), attachment("image/png", []byte{2})))
	for i, name := range []string{"one", "two"} {
		check(t, m.Server.Do(t.Context(), "PUT /old/a/"+name+"?rev="+m.Rev("/old/a"), archivetest.Noise(6_000_000, byte(i)), nil))
	}

	m.Proxy.Use(testenv.RequestCap(11_000_000))
	equal(t, m.cutOver().DroppedAttachments, 1)
	m.HoldShapes(intoNew, m.ExpectedShapes(fromOld, func(_, _ string, revisions []object) testenv.Shapes {
		won := revisions[0]["_attachments"].(object)
		lost := revisions[1]["_attachments"].(object)
		return testenv.Shapes{
			"new a":     {"_attachments": object{"renamed": won["text"], "lost": lost["lost"]}},
			"new scans": {"_attachments": object{"one": won["one"], "two": won["two"]}},
		}
	}))
}
