package acceptance

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

// reshaping is a job that takes documents into the database "shop".
type reshaping struct {
	sources     []string
	partitioned bool
	// transform is the body of the function, or empty for none.
	transform  string
	movesFiles bool
	model      testenv.ShapeModel
}

func transformOf(body string) string {
	return fmt.Sprintf("transform = %q", "function (doc, source, conflicts) { "+body+" }")
}

// do has an application write, with conflicts and attachments, until the fence.
func (job reshaping) do(t *testing.T) {
	t.Helper()
	a := withStore(newEstate(t))
	arguments := []string{a.archiveURL(), `resolve_conflicts = true`}
	if job.transform != "" {
		arguments = append(arguments, transformOf(job.transform))
	}
	files := map[string][]byte{}
	if job.movesFiles {
		arguments = append(arguments, fmt.Sprintf("attachments_url = %q", a.url()+"/files/"))
		job.model = testenv.WithFilesMoved(a.url()+"/files", files, job.model)
	}
	inPhase := func(phase string) *estate {
		return a.config(
			block("database", "shop", `name = "shop"`, fmt.Sprint("partitioned = ", job.partitioned)),
			move(phase, job.sources, "[cloudant_database.shop.name]", "", arguments...),
			`output "written" { value = cloudant_migration.move.written }`,
		)
	}
	a.create(job.sources...)
	app := newApplication(a.estate, 1, job.sources)
	app.HasItems = true
	app.Burst(40)
	a.Do("PUT /"+job.sources[0]+"/scanned", `{"user":"ann","items":[],"_attachments":{"scan":{"data":"AAEC"}}}`)

	app.During(func() { inPhase("copy").ok("apply").Has("to copy", "A sample of") })
	app.During(func() { inPhase("cutover").ok("apply") })
	app.LostNothing()
	expected := a.ExpectedShapes(job.sources, job.model)
	equal(t, a.output("written"), len(expected))

	inPhase("retire").ok("apply").Has("The losing revisions of")
	a.settled()
	equal(t, a.Databases(), []string{"shop"})
	a.HoldShapes([]string{"shop"}, expected)
	a.folder.Holds(files)
	for _, source := range job.sources {
		equal(t, lackedBy(a.archivedLeaves(a.archivesOf(source)[0]), app.acknowledged(source)), []revision{})
	}
}

func itemsOf(revision object) map[string]object {
	items := map[string]object{}
	for _, item := range revision["items"].([]any) {
		items[item.(object)["name"].(string)] = item.(object)
	}
	return items
}

// The function also merges the arrays of revisions that are in conflict.
func TestReshapingSplitsArraysIntoPartitions(t *testing.T) {
	reshaping{
		sources:     []string{"customers"},
		partitioned: true,
		transform: `var items = new Map();
		  [doc].concat(conflicts).reverse().forEach(revision => revision.items.forEach(item => items.set(item.name, item)));
		  delete doc.items;
		  return Array.from(items.values(), item => ({ id: doc._id + ":" + item.name, doc: item }))
		    .concat({ id: doc._id + ":customer", doc: doc });`,
		model: func(_, id string, revisions []object) testenv.Shapes {
			items := map[string]object{}
			for i := range revisions {
				maps.Copy(items, itemsOf(revisions[len(revisions)-1-i]))
			}
			delete(revisions[0], "items")
			shapes := testenv.Shapes{"shop " + id + ":customer": revisions[0]}
			for name, item := range items {
				shapes["shop "+id+":"+name] = item
			}
			return shapes
		},
	}.do(t)
}

func TestReshapingMergesUsersAndRewritesTheIDsThatDocumentsHold(t *testing.T) {
	reshaping{
		sources:     []string{"userdb-1001", "userdb-1002", "userdb-1003"},
		partitioned: true,
		transform: `var inPartition = id => source.slice("userdb-".length) + ":" + id;
		  doc.user = inPartition(doc.user);
		  return [{ id: inPartition(doc._id), doc: doc }];`,
		model: func(source, id string, revisions []object) testenv.Shapes {
			partition := strings.TrimPrefix(source, "userdb-") + ":"
			revisions[0]["user"] = partition + revisions[0]["user"].(string)
			return testenv.Shapes{"shop " + partition + id: revisions[0]}
		},
	}.do(t)
}

func TestReshapingMovesAttachmentsAndKeepsWinnersWithNoFunction(t *testing.T) {
	reshaping{
		sources:    []string{"scans"},
		movesFiles: true,
		model: func(_, id string, revisions []object) testenv.Shapes {
			return testenv.Shapes{"shop " + id: revisions[0]}
		},
	}.do(t)
}

func TestAPlanOfAReshapingShowsIDsAndCountsButNoContents(t *testing.T) {
	a := withStore(newEstate(t))
	a.create("old", "new")
	a.Do("PUT /old/ann", `{"secret":"hunter2","orders":[`+strings.Repeat("{},", 149)+`{}],"_attachments":{"f":{"data":"AA=="}}}`)
	with := func(place string, more ...string) *estate {
		return a.config(move("copy", fromOld, `["new"]`, place, more...))
	}

	with("", transformOf(`return [{ id: "a", doc: { orders: doc.orders } }, { id: "b", doc: {} }, { doc: { s: doc.secret } }];`)).
		ok("plan").
		Has(`A sample of 1 gives 3 documents`, `old "ann" -> new "a", 1 more, new "ann"`).
		Has(`still breaks [embedded_collection]`, `1 of the 3 that a sample gives, such as "a"`).
		Has(`A transform drops attachments`, `no output keeps 1 attachment`).
		Lacks("hunter2")
	with(`delete doc.orders; return {};`).ok("plan").Has("A place function edits its document", "use transform")
	with("", transformOf(`for (;;) {}`)).fails("plan").Has(`"ann" of "old"`, "endless loop", "transform = ")

	with("", `attachments_url = "s3://mistyped/files"`).fails("apply").Has("attachments_url", "nothing was changed")
	equal(t, a.IDs("/new/_all_docs"), []string{})
}

func TestTransformDocumentNeedsNoServer(t *testing.T) {
	e := newEstate(t)
	call := func(body, arguments string) *estate {
		return e.config(fmt.Sprintf(`output "made" { value = jsonencode(provider::cloudant::transform_document(%q, %s)) }`,
			"\ufefffunction (doc, source, conflicts) {\r\n"+body+"\r\n}", arguments))
	}

	call(`return [{}, { id: source + doc.n, database: "x", doc: { lost: conflicts } }];`,
		`{ _id = "a", n = 9007199254740993 }, "old", "{\"n\":1}"`).ok("apply")
	equal(t, e.output("made"), `[{"database":null,"doc":{"n":9007199254740993},"id":"a"},`+
		`{"database":"x","doc":{"lost":[{"n":1}]},"id":"old9007199254740993"}]`)
	call(`return [{}, {}];`, `{ _id = "a" }, "old"`).fails("plan").Has(`both have the id "a"`)
	call(`return [{}];`, `{ n = 1 }, "old"`).fails("plan").Has(`"document" parameter`, "it has no _id")
	equal(t, e.Proxy.Requests(), []string{})
}
