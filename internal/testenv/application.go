package testenv

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// Application adds, edits, deletes and conflicts documents at random. Its ids repeat across sources.
type Application struct {
	// Random is not for use while During runs.
	Random *rand.Rand
	// Acknowledged holds every revision that the server said it had stored, by source.
	Acknowledged map[string][]Acknowledgement
	// HasItems gives each document an array, whose items come and go.
	HasItems bool

	account *Account
	sources []string
	// leaves holds those of the revisions that are live leaves.
	leaves map[string][]Acknowledgement
}

// Acknowledgement names a revision that was stored.
type Acknowledgement struct {
	ID  string
	Rev string
}

// NewApplication writes straight to the account's server.
func NewApplication(account *Account, seed int, sources []string) *Application {
	return &Application{
		Random:       rand.New(rand.NewPCG(uint64(seed), 1)),
		Acknowledged: map[string][]Acknowledgement{},
		account:      account,
		sources:      sources,
		leaves:       map[string][]Acknowledgement{},
	}
}

// Pick draws one of the choices.
func Pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// body has few variations, so that many documents have the same revisions.
func (a *Application) body() Object {
	body := Object{
		"box":  Pick(a.Random, "a", "b", "c", "none"),
		"user": Pick(a.Random, "ann", "bob", "é /+"),
		"date": Pick(a.Random, "2020-01-31T23:59:59Z", "2020-02-01T00:00:00Z", "2020-03-15T12:00:00Z"),
		"big":  json.RawMessage("9007199254740993123"),
		"one":  json.RawMessage("1.0"),
	}
	if a.Random.IntN(8) == 0 {
		body["_attachments"] = Object{"a b.png": Object{"content_type": "image/png", "data": "AAEC/w=="}}
	}
	if a.HasItems {
		items := []Object{}
		for _, name := range a.Random.Perm(5)[:a.Random.IntN(4)] {
			items = append(items, Object{"name": fmt.Sprint("item-", name), "count": a.Random.IntN(3)})
		}
		body["items"] = items
	}
	return body
}

// act makes one write to a source. A write that is refused or fails changes nothing here.
func (a *Application) act(source string) {
	sent := Acknowledgement{ID: fmt.Sprintf("doc %d", a.Random.IntN(40))}
	request := Object{}
	body := a.body()
	replaced := -1
	switch leaves, kind := a.leaves[source], a.Random.IntN(10); {
	case kind < 4 || len(leaves) == 0:
		// It is new, deleted or refused as a conflict.
	case kind == 4:
		sent.ID = Pick(a.Random, leaves...).ID
		sent.Rev = fmt.Sprintf("%d-%032x", 1+a.Random.IntN(3), a.Random.Uint64())
		request["new_edits"] = false
	default:
		replaced = a.Random.IntN(len(leaves))
		if kind < 7 {
			body = Object{"_deleted": true}
		}
		sent = leaves[replaced]
	}
	body["_id"] = sent.ID
	if sent.Rev != "" {
		body["_rev"] = sent.Rev
	}
	request["docs"] = []Object{body}

	stored, ok := a.send(source, request, sent)
	if !ok {
		return
	}
	a.Acknowledged[source] = append(a.Acknowledged[source], stored)
	if replaced >= 0 {
		a.leaves[source] = slices.Delete(a.leaves[source], replaced, replaced+1)
	}
	if body["_deleted"] == nil {
		a.leaves[source] = append(a.leaves[source], stored)
	}
}

func (a *Application) send(source string, request Object, sent Acknowledgement) (Acknowledgement, bool) {
	text, _ := json.Marshal(request) // it holds only plain values
	var verdicts []struct{ ID, Rev, Error string }
	if a.account.Server.Do(a.account.T.Context(), "POST /"+source+"/_bulk_docs", text, &verdicts) != nil {
		return Acknowledgement{}, false
	}
	if len(verdicts) == 0 {
		return sent, true
	}
	return Acknowledgement{ID: verdicts[0].ID, Rev: verdicts[0].Rev}, verdicts[0].Error == ""
}

// Burst makes a number of writes to each source.
func (a *Application) Burst(writes int) {
	for _, source := range a.sources {
		for range writes {
			a.act(source)
		}
	}
}

// During writes for as long as some work lasts.
func (a *Application) During(work func()) {
	done := make(chan struct{})
	var writer sync.WaitGroup
	writer.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
				a.act(Pick(a.Random, a.sources...))
			}
		}
	})
	defer writer.Wait()
	defer close(done)
	work()
}

// LostNothing checks that the sources, on which the model of a migration rests, have every acknowledged revision.
func (a *Application) LostNothing() {
	a.account.T.Helper()
	for source, written := range a.Acknowledged {
		held := map[Acknowledgement]bool{}
		for id, leaves := range a.account.HeldLeaves(source) {
			for _, leaf := range leaves {
				for i, hash := range leaf.History.IDs {
					held[Acknowledgement{ID: id, Rev: fmt.Sprintf("%d-%s", leaf.History.Start-i, hash)}] = true
				}
			}
		}
		for _, revision := range written {
			if !held[revision] {
				a.account.T.Fatalf("%s lost %v", source, revision)
			}
		}
	}
}
