package acceptance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestRestoreInPlaceKeepsTheConfiguredDesign(t *testing.T) {
	a := withStore(newEstate(t))
	const follows = `lifecycle { replace_triggered_by = [cloudant_database.orders.creation_id] }`
	estate := func(view, field string, attributes ...string) string {
		return orders(append(attributes, force)...) + reports(view, follows) +
			block("index", "by", `database = cloudant_database.orders.name`, `name = "by"`,
				fmt.Sprintf("fields = [%q]", field), follows)
	}
	a.config(estate(totalsView, "type")).ok("apply")
	a.WithData("orders")
	a.Do("PUT /orders/_design/unmanaged", `{"views":{"all":{"map":"function (doc) { emit(1); }"}}}`)
	from := fmt.Sprintf("restore_from = %q", vaultOf(a, a.url()).full().At)

	a.config(estate(countsView, "total", from)).ok("apply", "-replace=cloudant_database.orders")
	a.settled()
	equal(t, a.Do("GET /orders/_design/reports/_view/totals")["rows"], []object{{"key": nil, "value": 1}})

	// Later, a restored design document is as safe as any other.
	late := block("design_document", "late", `database = "orders"`, `name = "unmanaged"`, countsView)
	a.config(estate(countsView, "total", from), late).fails("apply").Has("already exists with other content")
}

func TestADesignDocumentThatTheServerRefusesIsLeftOut(t *testing.T) {
	e := newEstate(t)
	url := e.export("backup.txt", `[
{"_id":"_design/old","_rev":"1-a","views":{"v":{"map":"function (doc) { emit(doc.a b); }"}}},
{"_id":"_design/blank","_rev":"1-a","views":{"v":{"map":""}}},
{"_id":"_design/reducer","views":{"v":{"map":"function (doc) {}","reduce":"_median"}}},
{"_id":"_design/good","_rev":"1-a","views":{"v":{"map":"function (doc) { emit(1); }"}}},
{"_id":"a","_rev":"1-a"}]`)
	e.config(restored("copy", url)).converge().
		Has("Design documents were left out", "_design/old, with", "compilation_error", "_design/blank", "_design/reducer").
		Lacks("_design/good")
	equal(t, e.IDs("/copy/_all_docs"), []string{"_design/good", "a"})
}

func TestADocumentThatTheServerRefusesIsNamed(t *testing.T) {
	e := newEstate(t)
	url := e.export("backup.txt", `[{"_id":"a","_rev":"1-a"},{"_id":"b","_rev":"1-b","_mine":1},{"_id":"c","_rev":"1-c"}]`)
	e.config(restored("copy", url)).fails("apply").
		Has(`refuses document "b"`, "Applying again will not help").
		Lacks("restore stopped")
	e.config(block("database", "restored", `name = "copy"`, `partitioned = false`, `shards = 3`, fmt.Sprintf("restore_from = %q", url))).
		fails("apply").Has("An earlier apply created", "shards = 3").Lacks("server ignored")
}

func TestABackupOfTheOtherKindIsRefusedBeforeAnythingChanges(t *testing.T) {
	e := newEstate(t)
	plain := fmt.Sprintf("restore_from = %q", e.export("plain.txt", `[{"_id":"p:a"},{"_id":"loose"}]`))
	views := fmt.Sprintf("restore_from = %q",
		e.export("views.txt", `[{"_id":"p:a"},{"_id":"_design/d","options":{"partitioned":true}}]`))
	e.config(orders(plain, `partitioned = true`)).fails("apply").Has("restore_from", `"loose" has no partition`)
	e.config(orders(views)).fails("apply").Has("_design/d has partitioned indexes", "set partitioned = true")
	equal(t, e.Databases(), []string{})

	e.config(orders(views, `partitioned = true`, force)).ok("apply")
	e.config(orders(plain, `partitioned = true`, force)).
		fails("apply", "-replace=cloudant_database.orders").
		Has("was not deleted", `"loose" has no partition`)
	equal(t, e.IDs("/orders/_all_docs"), []string{"_design/d", "p:a"})
}

// export saves a file in the workspace, and returns its URL.
func (e *estate) export(name, text string) string {
	e.T.Helper()
	e.file(name, text)
	return "file://" + filepath.Join(e.Dir, name)
}

func TestDocumentsPerSecondReachesARestore(t *testing.T) {
	e := newEstate(t)
	var documents []string
	for number := range 30 {
		documents = append(documents, fmt.Sprintf(`{"_id":"%d","_rev":"1-a"}`, number))
	}
	file := e.export("backup.txt", "["+strings.Join(documents, ",")+"]")
	e.config(providerBlockWith("documents_per_second = 100"), restored("copy", file)).ok("apply")
	equal(t, e.Sent("POST /copy/_bulk_docs"), 3)
	equal(t, e.Do("GET /copy")["doc_count"], 30)
}
