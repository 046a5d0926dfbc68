package acceptance

import (
	"fmt"
	"net/http"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
)

func flipMiddleBit(content string) string {
	flipped := []byte(content)
	flipped[len(flipped)/2] ^= 1
	return string(flipped)
}

func TestABrokenChainIsRefusedAndFollowedByAFullBackup(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	for name, harm := range map[string]func(vault, archive.Archive){
		"no data":       func(v vault, link archive.Archive) { v.removeObjects(link.At) },
		"no manifest":   func(v vault, link archive.Archive) { v.removeObjects(manifestOf(link)) },
		"neither":       func(v vault, link archive.Archive) { v.removeObjects(link.At, manifestOf(link)) },
		"one bit":       func(v vault, link archive.Archive) { v.putObject(link.At, flipMiddleBit(v.object(link.At))) },
		"cut short":     func(v vault, link archive.Archive) { v.putObject(link.At, v.object(link.At)[:50]) },
		"torn manifest": func(v vault, link archive.Archive) { v.putObject(manifestOf(link), `{"format":`) },
		"other sum":     func(v vault, link archive.Archive) { v.setInManifest(link, "sha256", strings.Repeat("0", 64)) },
	} {
		for harmed, root := range []string{a.url(), "file://" + t.TempDir(), a.url()} {
			t.Logf("%s, in link %d", name, harmed)
			v := vaultOf(a, fmt.Sprintf("%s/%s/%d", root, strings.ReplaceAll(name, " ", "-"), harmed))
			links := v.chain()
			harm(v, links[harmed])
			stem := strings.TrimSuffix(path.Base(links[harmed].At.Path), ".jsonl.gz")

			_, err := archive.OpenSource(t.Context(), v.archiver.Store, links[2].At)
			printed{T: t, Text: fmt.Sprint(err)}.Has(stem)

			options := nightly
			options.Previous = links[2].At
			made := v.backUpWith(options)
			equal(t, made.IsIncremental(), false)
			printed{T: t, Text: fmt.Sprint(made.Damage)}.Has(stem)
			equal(t, v.incremental().ParentAt(), made.At)
		}
	}
}

func TestANewChainStarts(t *testing.T) {
	a := withStore(newEstate(t))
	a.WithData("orders")
	for name, happen := range map[string]func(vault, []archive.Archive){
		"made-again": func(v vault, _ []archive.Archive) {
			v.Do("DELETE /orders")
			v.WithData("orders")
			check(t, v.Server.Fill(t.Context(), "orders", 50)) // so that its sequence is past the old one's
		},
		"purged": func(v vault, _ []archive.Archive) {
			rev := v.Do("PUT /orders/secret", "{}")["rev"]
			v.incremental()
			v.Do("POST /orders/_purge", fmt.Sprintf(`{"secret":[%q]}`, rev))
		},
		"week-old":   func(v vault, links []archive.Archive) { v.age(7, links[0]) },
		"unfinished": func(v vault, links []archive.Archive) { v.removeObjects(manifestOf(links[2])) },
		"cold": func(v vault, links []archive.Archive) {
			v.store.Use(inColdStorage(regexp.QuoteMeta(path.Base(manifestOf(links[0]).Path))))
		},
		"released": func(v vault, _ []archive.Archive) {
			old := v.full()
			v.setInManifest(old, "sequences", nil)
			v.setInManifest(old, "seal", nil)
		},
		"expiry": func(v vault, _ []archive.Archive) { v.setInManifest(v.full(), "reason", archive.Expiry) },
	} {
		t.Log(name)
		v := vaultOf(a, a.url()+"/"+name)
		happen(v, v.chain())
		made := v.next()
		equal(t, made.IsIncremental(), false)
		equal(t, made.Damage, nil)
		equal(t, made.Counts.Documents, v.Do("GET /orders")["doc_count"])
	}
}

func TestAChainGoesOnWithoutDownloadingIt(t *testing.T) {
	v := newVault(t)
	links := v.chain()
	v.age(5, links[0])
	v.store.Requests()
	made := v.incremental()
	equal(t, made.Counts, archive.Counts{})
	for _, request := range v.store.Requests() {
		if strings.HasPrefix(request, "GET") && strings.HasSuffix(request, ".gz") {
			equal(t, path.Base(request), path.Base(made.At.Path))
		}
	}

	// A bookmark that is too far on would skip writes.
	v.Do("POST /orders", "{}")
	v.setInManifest(made, "sequences", []any{v.Do("GET /orders")["update_seq"]})
	printed{T: t, Text: fmt.Sprint(v.next().Damage)}.Has("manifest.json was changed")
}

func TestAnIncrementalHasOnlyWhatChanged(t *testing.T) {
	v := newVault(t)
	v.Do("PUT /orders/gone", "{}")
	full := v.full()
	v.Remove("/orders/gone")
	v.Do("PUT /orders/new", "{}")
	made := v.incremental()

	equal(t, made.Counts, archive.Counts{Documents: 1, DeletedDocuments: 1, Revisions: 2})
	text := v.unzipped(strings.TrimPrefix(made.At.Path, "/"))
	lines := strings.Split(text, "\n")
	printed{T: t, Text: lines[0]}.Has(`"mode":"incremental"`)
	printed{T: t, Text: lines[1]}.Has(`{"parent":`, path.Base(full.At.Path), full.SHA256)
	printed{T: t, Text: text}.Has(`"_id":"gone"`, `"_id":"new"`).Lacks("p:kept")
	printed{T: t, Text: v.object(manifestOf(made))}.Has(`"format": "terraform-provider-cloudant-incremental"`)
}

func TestAnIncrementalAsksForLessAfterATimeout(t *testing.T) {
	v := newVault(t)
	v.full()
	check(t, v.Server.Fill(t.Context(), "orders", 700))
	v.Proxy.Use(testenv.On(`/_changes$`, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if limit, _ := strconv.Atoi(r.URL.Query().Get("limit")); limit > 400 {
			w.WriteHeader(http.StatusGatewayTimeout)
		} else {
			next.ServeHTTP(w, r)
		}
	}))
	equal(t, v.incremental().Counts.Revisions, 700)
}

// The chain must hold a write that comes between any two of a backup's requests.
func TestWritesDuringABackupReachTheNext(t *testing.T) {
	v := newVault(t)
	var writing sync.Mutex
	v.Proxy.Use(first(func() {
		writing.Lock()
		defer writing.Unlock()
		v.Edit("/orders/p:kept", object{"last": v.Do("POST /orders", "{}")["id"]})
	}))
	v.next()
	v.incremental()
	v.Proxy.Use()
	v.config(restoreEach(urlsOf(v.incremental()))).ok("apply")
	equal(t, v.everything("restored0"), v.everything("orders"))
}
