package transfer_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
	"terraform-provider-cloudant/internal/transfer"
)

func (s site) withEveryKindOfDocument() {
	s.T.Helper()
	s.Do("POST /from/_bulk_docs", `{"new_edits":false,"docs":[
		{"_id":"new","_rev":"1-a","n":9007199254740993},
		{"_id":"says _attachments","_rev":"1-a","nested":{"_attachments":{"f":{}}}},
		{"_id":"conflict","_rev":"2-b","_revisions":{"start":2,"ids":["b","a"]}},
		{"_id":"conflict","_rev":"2-c","_revisions":{"start":2,"ids":["c","a"]}},
		{"_id":"deleted","_rev":"2-b","_revisions":{"start":2,"ids":["b","a"]},"_deleted":true}]}`)
	s.attach("small", "empty", 0)
	s.attach("small", "b", 100)
	s.attach("large", "a", 5_000_000)
}

func TestEveryKindOfDocumentMovesWhole(t *testing.T) {
	s := onOneNode(t)
	s.withEveryKindOfDocument()
	s.movesWhole()
}

func TestWhatOneCopyLacksMovesWhole(t *testing.T) {
	t.Parallel()
	cluster := testenv.ThreeNodes(t)
	s := siteOn(t, cluster.CouchDB)
	expect.NoError(t, cluster.Lag(t.Context(), cluster.Nodes[0], s.withEveryKindOfDocument))
	expect.NoError(t, s.move(sameID))

	expect.NoError(t, cluster.CatchUp(t.Context()))
	expect.Equal(t, len(s.contents("from")), 7)
	s.hasMovedWhole()
}

func TestLargeAttachmentsPassACapOnRequests(t *testing.T) {
	s := onOneNode(t)
	s.attach("one", "a", 9_000_000)
	s.attach("two", "a", 6_000_000)
	s.attach("two", "b", 6_000_000)
	s.Edit("/from/two", testenv.Object{"edited": true})
	s.Do("PUT /to/_design/rules", `{"validate_doc_update":"function (doc) { if (!doc.type) throw { forbidden: 'no type' }; }"}`)
	s.Proxy.Use(testenv.RequestCap(11_000_000))
	expect.NoError(t, s.move(func(id string) string { return "new:" + id }))

	for _, id := range []string{"one", "two"} {
		const whole = "?revs=true&attachments=true&conflicts=true"
		want := s.Do("GET /from/" + id + whole)
		want["_id"] = "new:" + id
		expect.Equal(t, expect.IsSame(s.Do("GET /to/new:"+id+whole), want), true)
	}
}

func TestRequestsShrinkUntilTheServerServesThem(t *testing.T) {
	const most = 40
	hasMany := func(key string) func([]byte) bool {
		return func(body []byte) bool { return bytes.Count(body, []byte(key)) > most }
	}
	for name, layer := range map[string]testenv.Layer{
		"pages time out":       testenv.PageCap(most),
		"reads time out":       testenv.WhenBody(hasMany(`{"id"`), testenv.TimesOut),
		"writes time out":      testenv.WhenBody(hasMany(`"_id"`), testenv.TimesOut),
		"writes are too large": testenv.RequestCap(most * 600),
		"all is metered":       testenv.StandardBlocks(3).Layer,
	} {
		t.Run(name, func(t *testing.T) {
			s := onOneNode(t)
			expect.NoError(t, s.Server.FillUpdated(t.Context(), "from", 400))
			s.Proxy.Use(layer)
			s.movesWhole()
		})
	}
}

func TestNamedClassesDoNotKeepBatchesSmall(t *testing.T) {
	s := onOneNode(t)
	expect.NoError(t, s.Server.FillUpdated(t.Context(), "from", 3000))
	s.Proxy.Use(testenv.Latency(120*time.Millisecond), testenv.StandardBlocks(10_000).Layer)
	s.movesWhole()
	expect.Between(t, s.Sent("/_bulk_"), 12, 300)
}

func TestAFailureNamesItsDocument(t *testing.T) {
	broken := testenv.Reply(http.StatusNotImplemented, `{"error":"broken","reason":"no"}`)
	isB := func(body []byte) bool { return bytes.Contains(body, []byte(`"_id":"b"`)) }
	malformed := testenv.Reply(http.StatusBadRequest, `{"error":"doc_validation","reason":"no"}`)
	for want, layer := range map[string]testenv.Layer{
		`cannot read document "a" and the 2 after it in "from"`:         testenv.On(`/_bulk_get$`, broken),
		`cannot write document "a" and the 2 after it in "to"`:          testenv.On(`/_bulk_docs$`, broken),
		`the server refuses document "b", with HTTP 400 doc_validation`: testenv.WhenBody(isB, malformed),
		`the server refuses document "c", with HTTP 413 too_large`:      testenv.RequestCap(2000),
	} {
		t.Run(want, func(t *testing.T) {
			s := onOneNode(t)
			s.Do("PUT /from/a?new_edits=false", `{"_rev":"2-a"}`)
			s.Do("PUT /from/b?new_edits=false", `{"_rev":"2-a"}`)
			s.attach("c", "a", 3000)
			s.Proxy.Use(layer)
			expect.Failure(t, s.move(sameID)).Has(want)
		})
	}
}

func TestAValidatorsRefusalMayPass(t *testing.T) {
	for name, size := range map[string]int{"in a batch": 10, "alone": 1_000_000} {
		t.Run(name, func(t *testing.T) {
			s := onOneNode(t)
			s.attach("a", "a", size)
			s.Do("PUT /to/_design/rules", `{"validate_doc_update":"function () { throw { forbidden: 'closed' }; }"}`)
			refused, _ := errors.AsType[*cloudant.RefusedError](s.move(sameID))
			expect.Failure(t, refused).Has(`document "a"`, `forbidden: "closed"`)
			expect.Equal(t, refused.IsLasting(), false)
		})
	}
}

func TestNothingCountsAsLandedAfterAFailedLoad(t *testing.T) {
	s := onOneNode(t)
	client := s.client()
	load := func(id string) []transfer.Write {
		body := `{"_id":"` + id + `","_rev":"1-a"}`
		return []transfer.Write{{Into: cloudant.Database{Name: "to"}, Revision: transfer.Revision{ID: id, Rev: "1-a", Body: []byte(body)}}}
	}
	var landed []string
	writer := transfer.NewWriter(client)
	var err error
	for _, id := range []string{"good", "_bad", "later"} {
		if err = writer.Start(t.Context(), load(id)); err == nil {
			writer.Then(func() { landed = append(landed, id) })
		}
	}
	expect.Failure(t, err).Has(`"_bad"`)
	expect.NoError(t, writer.Wait())
	expect.Equal(t, landed, []string{"good"})
}

func TestAStepWaitsForAllThatCameBeforeIt(t *testing.T) {
	s := onOneNode(t)
	s.Do("PUT /from/a", `{}`)
	client := s.client()
	infos, err := client.Databases(t.Context(), []string{"from"})
	expect.NoError(t, err)
	errFirst := errors.New("the first step failed")
	for failure, want := range map[error][]int{nil: {1, 2}, errFirst: {1}} {
		var steps []int
		handedOut := make(chan bool)
		err := transfer.Read(t.Context(), func(_ context.Context, reader *transfer.Reader) error {
			defer close(handedOut)
			source := transfer.NewSource(client, infos["from"])
			err := reader.Fetch(source, []string{"a"}, func(context.Context, []transfer.Document) error {
				<-handedOut
				steps = append(steps, 1)
				return failure
			})
			reader.Then(func() error {
				steps = append(steps, 2)
				return nil
			})
			return err
		})
		expect.Equal(t, err, failure)
		expect.Equal(t, steps, want)
	}
}

func TestTablesKeepApartAndInOrder(t *testing.T) {
	index, err := transfer.NewIndex()
	expect.NoError(t, err)
	defer index.Close()
	numbers := transfer.Table[int]{Index: index, Name: "n"}
	expect.NoError(t, transfer.Table[string]{Index: index, Name: "o"}.Put("a/3", "other"))
	for key, number := range map[string]int{"a/2": 2, "a/1": 1, "a/gone": 0, "b/1": 3} {
		expect.NoError(t, numbers.Put(key, number))
	}
	expect.NoError(t, numbers.Delete("a/gone"))

	var seen []any
	expect.NoError(t, numbers.Each("a/", func(rest string, number int) error {
		seen = append(seen, rest, number)
		return numbers.Put("a/later", 0)
	}))
	expect.Equal(t, seen, []any{"1", 1, "2", 2})
	gone, err := numbers.Get("a/gone")
	expect.NoError(t, err)
	expect.Equal(t, gone == nil, true)
}

func TestOnlyTheFeedsOwn400IsARefusedSequence(t *testing.T) {
	s := onOneNode(t)
	client := s.client()
	feed := copies.AnyCopy(client, "from")
	makeBadRequest := func([]cloudant.FeedRow) error {
		return client.CreateDatabase(t.Context(), "Capital", cloudant.Layout{})
	}

	_, err := feed.ReadOn(t.Context(), "nonsense", makeBadRequest)
	expect.Equal(t, errors.Is(err, copies.ErrCannotGoOn), true)

	_, err = feed.ReadOn(t.Context(), feed.Start(), makeBadRequest)
	expect.Equal(t, cloudant.IsBadRequest(err), true)
}
