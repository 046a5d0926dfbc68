package acceptance

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
	"terraform-provider-cloudant/internal/testenv"
)

const (
	sharedIndexes = "/orders/_design/shared"
	stagedSuffix  = "--terraform-staged"
	// byTypeAndTotal is a query that an index on both fields suits better than one on the first.
	byTypeAndTotal = `{"selector":{"type":"order","total":{"$gte":0}}}`
)

// stagedChange is a staged change of an index in orders, to a request's definition.
func stagedChange(t *testing.T, name, request string) rollout.IndexChange {
	t.Helper()
	parsed, err := designdoc.ParseIndexRequest(request)
	check(t, err)
	return rollout.IndexChange{
		Index:   rollout.Index{Database: "orders", DesignDocument: "shared", Name: name},
		Desired: parsed.Index,
		Staged:  true,
	}
}

// chosenIndex returns the design document and the fields of the index that the server would use.
func chosenIndex(e *estate, database, query string) string {
	index := e.Do("POST /"+database+"/_explain", query)["index"].(object)
	return fmt.Sprint(index["ddoc"], " ", index["def"].(object)["fields"])
}

func indexSignature(e *estate, path string) any {
	return e.Do("GET " + path + "/_info")["view_index"].(object)["signature"]
}

// whileStaged calls look when the provider first asks for a staged index to be built.
func whileStaged(look func()) testenv.Layer {
	return testenv.On(stagedSuffix+`/_view/`, testenv.Times(1, testenv.First(look)))
}

func TestStagedIndexTakesNoQueriesUntilItIsBuilt(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	check(t, e.Server.Fill(t.Context(), "orders", 500))
	e.Do("POST /orders/_index", `{"ddoc":"shared","name":"main","index":{"fields":["type"]}}`)
	e.Do("POST /orders/_index", `{"ddoc":"shared","name":"sibling","index":{"fields":["note"]}}`)
	const bySibling = `{"selector":{"note":{"$gt":""}}}`
	client := indexClient(e)

	// Each step rebuilds the sibling too.
	for _, step := range []struct {
		change        func() error
		before, after string
	}{
		{
			change: func() error {
				return stagedChange(t, "main", `{"index":{"fields":["type","total"]}}`).Apply(t.Context(), client)
			},
			before: "_design/shared [map[type:asc]]",
			after:  "_design/shared [map[type:asc] map[total:asc]]",
		},
		{
			change: func() error {
				return stagedChange(t, "main", `{"index":{"fields":["type"]}}`).RemoveStaged(t.Context(), client, "json")
			},
			before: "_design/shared [map[type:asc] map[total:asc]]",
			after:  "<nil> [map[_id:asc]]",
		},
		{
			change: func() error {
				return stagedChange(t, "new", `{"index":{"fields":["total"]}}`).Apply(t.Context(), client)
			},
			before: "<nil> [map[_id:asc]]",
			after:  "_design/shared [map[total:asc]]",
		},
	} {
		var seen []string
		var signature any
		e.Proxy.Use(whileStaged(func() {
			e.Eventually("the planner has seen the copy", func() bool {
				listed := fmt.Sprint(e.Do("GET /orders/_index"))
				return strings.Contains(listed, stagedSuffix+" def:map[fields:[map[note:asc]]]")
			})
			seen = []string{chosenIndex(e, "orders", byTypeAndTotal), chosenIndex(e, "orders", bySibling)}
			signature = indexSignature(e, sharedIndexes+stagedSuffix)
		}))
		check(t, step.change())

		equal(t, seen, []string{step.before, "_design/shared [map[note:asc]]"})
		equal(t, indexSignature(e, sharedIndexes), signature)
		equal(t, e.Designs("orders"), []string{"_design/shared"})
		e.Eventually("the planner has seen the switch", func() bool {
			return chosenIndex(e, "orders", byTypeAndTotal) == step.after
		})
	}
}

func TestQueriesKeepAnsweringWhileAnIndexChanges(t *testing.T) {
	e := newEstate(t)
	const documents = 3000
	e.Do("PUT /orders")
	check(t, e.Server.Fill(t.Context(), "orders", documents))
	e.Do("POST /orders/_index", `{"ddoc":"shared","name":"main","index":{"fields":["type"]}}`)
	e.Do("GET " + sharedIndexes + "/_view/main")

	// With update = false, an index that is still being built would give a part of the answer.
	const query = `{"selector":{"type":"order","total":{"$gte":0}},"update":false,"fields":["_id"],"limit":9999}`
	answers := map[string]bool{}
	done := make(chan bool)
	// The build starts only once a whole query has been asked beside the unbuilt copy.
	e.Proxy.Use(whileStaged(func() {
		done <- false
		done <- false
	}))
	var reader sync.WaitGroup
	reader.Go(func() {
		for isLast := false; !isLast; {
			select {
			case isLast = <-done:
			default:
			}
			var result struct{ Docs []object }
			err := e.Server.Do(t.Context(), "POST /orders/_find", []byte(query), &result)
			answers[fmt.Sprint(len(result.Docs), err)] = true
		}
	})
	err := stagedChange(t, "main", `{"index":{"fields":["type","total"]}}`).Apply(t.Context(), indexClient(e))
	done <- true
	reader.Wait()
	check(t, err)
	equal(t, answers, map[string]bool{fmt.Sprint(documents, nil): true})
}

func TestIndexEditKeepsWhatHasNoAttribute(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true")
	e.WithData("orders")
	client := indexClient(e)
	e.Do("PUT "+sharedIndexes, `{"language":"query","owner":"sales","autoupdate":false,"options":{"local_seq":true},
		"views":{"main":{"map":{"fields":{"a":"asc"},"partial_filter_selector":{"b":{"$eq":1}}},"why":"reports","options":{}}}}`)

	for _, step := range []struct {
		request string
		staged  bool
	}{
		{request: `{"index":{"fields":["type"]}}`, staged: true},
		{request: `{"index":{"fields":["total"],"partial_filter_selector":{"type":"order"}}}`, staged: true},
		{request: `{"index":{"fields":["total"]},"partitioned":false}`, staged: true},
		{request: `{"index":{"fields":[{"type":"desc"}]}}`},
	} {
		change := stagedChange(t, "main", step.request)
		change.Staged = step.staged
		check(t, change.Apply(t.Context(), client))

		stored, err := change.Find(t.Context(), client)
		check(t, err)
		index, _ := change.In(stored.Live)
		equal(t, index.Equivalent(change.Desired, true), true)
		equal(t, stored.Staged.Exists(), false)
		printed{T: t, Text: stored.Live.String()}.Has(`"owner":"sales"`, `"autoupdate":false`, `"local_seq":true`, `"why":"reports"`)
	}
	found := e.Do("POST /orders/_partition/p/_find", `{"selector":{"type":"order"},"sort":["type"]}`)
	equal(t, len(found["docs"].([]any)), 1)
}

func TestRemovalOfAnIndexLeavesTheRestOfItsDocument(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	client := indexClient(e)
	const view = `"views":{"main":{"map":{"fields":{"a":"asc"}},"reduce":"_count","options":{"def":{"fields":["a"]}}}}`
	for rest, stays := range map[string]bool{
		`"nouveau":{"words":{"index":{"fields":"all_fields"}}}`: true,
		`"indexes":{"words":{"index":{"fields":"all_fields"}}}`: true,
		`"owner":"sales"`: true,
		`"options":{"partitioned":false},"indexes":{}`: false,
	} {
		e.Do("PUT "+sharedIndexes, `{"language":"query",`+view+","+rest+"}")
		want := e.Do("GET " + sharedIndexes)
		check(t, stagedChange(t, "main", `{"index":{"fields":["a"]}}`).RemoveStaged(t.Context(), client, "json"))
		if !stays {
			equal(t, e.Designs("orders"), []string{})
			continue
		}
		delete(want, "views")
		want["_rev"] = e.Rev(sharedIndexes)
		equal(t, e.Do("GET "+sharedIndexes), want)
		e.Remove(sharedIndexes)
	}
}

func TestIndexWithNoRoomForItsCopyIsChangedInPlace(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders?partitioned=true")
	e.WithData("orders")
	e.Do("POST /orders/_index", `{"ddoc":"shared","name":"main","index":{"fields":["type"]}}`)
	var draft object
	e.Proxy.Use(
		testenv.On(`^GET /orders$`, testenv.Rewrite(func(status int, body []byte) (int, []byte) {
			return status, bytes.Replace(body, []byte("{"), []byte(`{"partitioned_indexes":{"count":10,"limit":10},`), 1)
		})),
		testenv.On(`^PUT `+sharedIndexes+`$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			_ = e.Server.Do(r.Context(), "GET "+sharedIndexes+stagedSuffix, nil, &draft)
			next.ServeHTTP(w, r)
		}))

	change := stagedChange(t, "main", `{"index":{"fields":["total"]}}`)
	preview, err := change.Preview(t.Context(), indexClient(e))
	check(t, err)
	equal(t, preview.Staged, false)
	check(t, change.Apply(t.Context(), indexClient(e)))
	equal(t, e.Sent("/_view/"), 0)
	equal(t, draft["options"], object{"partitioned": false})
	equal(t, e.Do("GET " + sharedIndexes)["options"], nil)
}

func TestKilledIndexRolloutResumes(t *testing.T) {
	e := newEstate(t)
	indexes := func(fields string) string {
		in := []string{inOrders, `design_document = "shared"`}
		return orders() +
			block("index", "main", append(in, `name = "main"`, `fields = `+fields,
				`serves = [jsonencode({ selector = { type = "order", total = 5 } })]`)...) +
			block("index", "sibling", append(in, `name = "sibling"`, `fields = ["note"]`)...)
	}
	e.config(indexes(`["type"]`)).ok("apply")
	e.WithData("orders")
	rev := e.Rev(sharedIndexes)

	e.Proxy.Use(testenv.On(`/_view/`, e.KillProvider))
	e.config(indexes(`["type", "total"]`)).fails("apply").Has("built aside", "for main, sibling")
	equal(t, e.Rev(sharedIndexes), rev)
	e.ok("state", "show", "cloudant_index.main").Has(`fields = [ "type", ]`)

	// The next apply writes no new copy, and is killed after its switch.
	stagedRev := e.Rev(sharedIndexes + stagedSuffix)
	e.Proxy.Use(testenv.On(`^DELETE `, e.KillProvider))
	e.fails("apply").Has("1 to change")
	equal(t, e.Rev(sharedIndexes+stagedSuffix), stagedRev)
	rev = e.Rev(sharedIndexes)

	e.Proxy.Use()
	e.converge().Has("staged_copy = true -> false", "1 changed").Lacks("rebuild")
	equal(t, e.Rev(sharedIndexes), rev)
	equal(t, e.Designs("orders"), []string{"_design/shared"})

	// A change that is given up leaves nothing, even if it got no further than its draft.
	e.Proxy.Use(testenv.On(`/_explain`, e.KillProvider))
	e.config(indexes(`["total"]`)).fails("apply")
	equal(t, e.Status("GET "+sharedIndexes+stagedSuffix), 200)
	e.Proxy.Use()
	e.config(indexes(`["type", "total"]`)).converge()
	equal(t, e.Rev(sharedIndexes), rev)
	equal(t, e.Designs("orders"), []string{"_design/shared"})
}

func TestUnbuiltSiblingsAreNotWaitedFor(t *testing.T) {
	e := newEstate(t)
	e.Do("PUT /orders")
	check(t, e.Server.Fill(t.Context(), "orders", 1500))
	// With autoupdate off, only a query builds the sibling.
	e.Do("PUT "+sharedIndexes, `{"language":"query","autoupdate":false,
		"views":{"sibling":{"map":{"fields":{"note":"asc"}},"options":{}}}}`)
	client := indexClient(e)

	check(t, stagedChange(t, "second", `{"index":{"fields":["type"]}}`).Apply(t.Context(), client))
	equal(t, e.Sent(stagedSuffix+"/_view/"), 0)

	third := stagedChange(t, "third", `{"index":{"fields":["total"]}}`)
	check(t, third.Wait(t.Context(), client))
	check(t, third.Apply(t.Context(), client))
	equal(t, e.Sent(stagedSuffix+"/_view/") > 0, true)
}

// The server ends the queries that wait for a design document whenever it changes, as when a sibling is added.
func TestAWaitOutlastsAChangeOfTheDesignDocument(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	const slowMap = "function (doc) { var end = Date.now() + 4000; while (Date.now() < end); }"
	e.Do("PUT "+sharedIndexes, `{"autoupdate":false,"views":{"all":{"map":"`+slowMap+`"}}}`)

	client := indexClient(e)
	waited := make(chan error, 1)
	go func() {
		waited <- rollout.Index{Database: "orders", DesignDocument: "shared"}.Wait(t.Context(), client)
	}()
	e.Eventually("the build has begun", func() bool {
		return e.Do("GET " + sharedIndexes + "/_info")["view_index"].(object)["updater_running"] == true
	})
	e.Edit(sharedIndexes, object{"views": object{"all": object{"map": "function (doc) { emit(1); }"}}})
	check(t, <-waited)
}
