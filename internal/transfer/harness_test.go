package transfer_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
	"terraform-provider-cloudant/internal/transfer"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// site has the databases "from" and "to".
type site struct{ *testenv.Account }

func onOneNode(t *testing.T) site {
	t.Helper()
	t.Parallel()
	return siteOn(t, testenv.Server(t))
}

func siteOn(t *testing.T, server *testenv.CouchDB) site {
	t.Helper()
	s := site{testenv.AccountOn(t, server)}
	s.Do("PUT /from?q=1") // its feed is then in the order of the writes
	s.Do("PUT /to")
	return s
}

func (s site) client() *cloudant.Client {
	s.T.Helper()
	client, err := cloudant.New(cloudant.Settings{URL: s.Proxy.URL, Username: s.Server.Username, Password: s.Server.Password})
	expect.NoError(s.T, err)
	return client
}

// move copies every document that the first feed lists, and changes each id by rename.
func (s site) move(rename func(id string) string) error {
	s.T.Helper()
	ctx := s.T.Context()
	client := s.client()
	infos, err := client.Databases(ctx, []string{"from", "to"})
	expect.NoError(s.T, err)
	set, err := copies.Find(ctx, client, infos["from"])
	expect.NoError(s.T, err)

	var mu sync.Mutex
	var writes []transfer.Write
	keep := func(_ context.Context, documents []transfer.Document) error {
		mu.Lock()
		defer mu.Unlock()
		for _, document := range documents {
			for _, leaf := range document.Leaves {
				renamed, err := leaf.Under(rename(leaf.ID))
				if err != nil {
					return err
				}
				writes = append(writes, transfer.Write{Into: infos["to"], Revision: renamed})
			}
		}
		return nil
	}
	source := transfer.NewSource(client, infos["from"])
	err = transfer.Read(ctx, func(ctx context.Context, reader *transfer.Reader) error {
		pager := set.Feeds[0].PagerOf(infos["from"])
		pager.WantsBodies = true
		return pager.Walk(ctx, func(page copies.Page) error { return reader.Rows(source, page.Rows, keep) })
	})
	if err != nil {
		return err
	}
	return transfer.NewWriter(client).Write(ctx, writes)
}

func sameID(id string) string { return id }

func (s site) movesWhole() {
	s.T.Helper()
	expect.NoError(s.T, s.move(sameID))
	s.hasMovedWhole()
}

// hasMovedWhole compares every leaf with its history and attachments.
func (s site) hasMovedWhole() {
	s.T.Helper()
	from := s.contents("from")
	expect.Equal(s.T, len(from) > 0, true)
	if !expect.IsSame(s.contents("to"), from) {
		s.T.Fatalf("the target has %v, and the source %v", s.Do("GET /to"), s.Do("GET /from"))
	}
}

func (s site) contents(database string) map[string]any {
	s.T.Helper()
	var wanted []testenv.Object
	for _, row := range s.Do("GET /" + database + "/_changes")["results"].([]any) {
		wanted = append(wanted, testenv.Object{"id": row.(testenv.Object)["id"]})
	}
	body, err := json.Marshal(testenv.Object{"docs": wanted})
	expect.NoError(s.T, err)

	leaves := map[string]any{}
	for _, result := range s.Do("POST /"+database+"/_bulk_get?revs=true&attachments=true&r=3", string(body))["results"].([]any) {
		for _, leaf := range result.(testenv.Object)["docs"].([]any) {
			document := leaf.(testenv.Object)["ok"].(testenv.Object)
			leaves[fmt.Sprint(document["_id"], document["_rev"])] = document
		}
	}
	return leaves
}

// attach adds random bytes to a document of the source.
func (s site) attach(id, name string, size int) {
	s.T.Helper()
	noise := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{name[0]}).Read(noise)
	path := "/from/" + id
	if s.Status("GET "+path) != http.StatusOK {
		s.Do("PUT "+path, `{"type":"file"}`)
	}
	// The type that Send gives would have the server compress it.
	request, err := http.NewRequestWithContext(s.T.Context(), http.MethodPut,
		s.Server.LoginURL()+path+"/"+name+"?rev="+s.Rev(path), bytes.NewReader(noise))
	expect.NoError(s.T, err)
	reply, err := http.DefaultClient.Do(request)
	expect.NoError(s.T, err)
	defer reply.Body.Close()
	expect.Equal(s.T, reply.StatusCode, http.StatusCreated)
}
