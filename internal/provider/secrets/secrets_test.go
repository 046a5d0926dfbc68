package secrets

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

// numbering returns documents whose revision is the number of the request that fetched them.
func numbering(t *testing.T) *Documents {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"_rev": "%d"}`, requests.Add(1))
	}))
	t.Cleanup(server.Close)
	client, err := cloudant.New(cloudant.Settings{URL: server.URL, AuthType: "noauth"})
	if err != nil {
		t.Fatal(err)
	}
	return NewDocuments(client)
}

func TestAPlanAsksOnlyForWhatNoRefreshHasRead(t *testing.T) {
	documents := numbering(t)
	expect := func(what, rev string) func(cloudant.Document, error) {
		return func(got cloudant.Document, err error) {
			if got.Rev() != rev || err != nil {
				t.Errorf("%s comes from request %q, want %s, with %v", what, got.Rev(), rev, err)
			}
		}
	}

	expect("a refresh", "1")(documents.Read(t.Context(), "a", "x"))
	expect("its plan", "1")(documents.Recall(t.Context(), "a", "x"))
	expect("another id", "2")(documents.Recall(t.Context(), "a", "y"))
	expect("another database", "3")(documents.Recall(t.Context(), "b", "x"))
	expect("a second refresh", "4")(documents.Read(t.Context(), "a", "x"))
	expect("the plan after that", "4")(documents.Recall(t.Context(), "a", "x"))
}
