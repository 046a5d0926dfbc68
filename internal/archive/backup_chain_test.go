package archive_test

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func flipMiddleBit(content string) string {
	flipped := []byte(content)
	flipped[len(flipped)/2] ^= 1
	return string(flipped)
}

func TestABrokenChainIsRefusedAndFollowedByAFullBackup(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	for name, harm := range map[string]func(vault, archive.Archive){
		"no data":       func(v vault, link archive.Archive) { v.RemoveObjects(link.At) },
		"no manifest":   func(v vault, link archive.Archive) { v.RemoveObjects(archivetest.ManifestOf(link)) },
		"neither":       func(v vault, link archive.Archive) { v.RemoveObjects(link.At, archivetest.ManifestOf(link)) },
		"one bit":       func(v vault, link archive.Archive) { v.PutObject(link.At, flipMiddleBit(v.Object(link.At))) },
		"cut short":     func(v vault, link archive.Archive) { v.PutObject(link.At, v.Object(link.At)[:50]) },
		"torn manifest": func(v vault, link archive.Archive) { v.PutObject(archivetest.ManifestOf(link), `{"format":`) },
		"other sum":     func(v vault, link archive.Archive) { v.SetInManifest(link, "sha256", strings.Repeat("0", 64)) },
	} {
		for harmed, root := range []string{s.URL(), "file://" + t.TempDir(), s.URL()} {
			t.Logf("%s, in link %d", name, harmed)
			v := vaultOf(s, fmt.Sprintf("%s/%s/%d", root, strings.ReplaceAll(name, " ", "-"), harmed))
			links := v.Chain()
			harm(v, links[harmed])
			stem := strings.TrimSuffix(path.Base(links[harmed].At.Path), ".jsonl.gz")

			_, err := archive.OpenSource(t.Context(), v.Archiver.Store, links[2].At)
			failed(t, err).Has(stem)

			options := archivetest.Nightly
			options.Previous = links[2].At
			made := v.BackUpWith(options)
			equal(t, made.IsIncremental(), false)
			printed{T: t, Text: fmt.Sprint(made.Damage)}.Has(stem)
			equal(t, v.Incremental().ParentAt(), made.At)
		}
	}
}

func TestANewChainStarts(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	for name, happen := range map[string]func(vault, []archive.Archive){
		"made-again": func(v vault, _ []archive.Archive) {
			v.Do("DELETE /orders")
			v.WithData("orders")
			check(t, v.Server.Fill(t.Context(), "orders", 50)) // so that its sequence is past the old one's
		},
		"purged": func(v vault, _ []archive.Archive) {
			rev := v.Do("PUT /orders/secret", "{}")["rev"]
			v.Incremental()
			v.Do("POST /orders/_purge", fmt.Sprintf(`{"secret":[%q]}`, rev))
		},
		"week-old":   func(v vault, links []archive.Archive) { v.Age(7, links[0]) },
		"unfinished": func(v vault, links []archive.Archive) { v.RemoveObjects(archivetest.ManifestOf(links[2])) },
		"cold": func(v vault, links []archive.Archive) {
			v.StoreProxy.Use(archivetest.InColdStorage(regexp.QuoteMeta(path.Base(archivetest.ManifestOf(links[0]).Path))))
		},
		"released": func(v vault, _ []archive.Archive) {
			old := v.Full()
			v.SetInManifest(old, "sequences", nil)
			v.SetInManifest(old, "seal", nil)
		},
		"expiry": func(v vault, _ []archive.Archive) { v.SetInManifest(v.Full(), "reason", archive.Expiry) },
	} {
		t.Log(name)
		v := vaultOf(s, s.URL()+"/"+name)
		happen(v, v.Chain())
		made := v.Next()
		equal(t, made.IsIncremental(), false)
		equal(t, made.Damage, nil)
		equal(t, made.Counts.Documents, v.Do("GET /orders")["doc_count"])
	}
}

func TestAChainGoesOnWithoutDownloadingIt(t *testing.T) {
	v := newVault(t)
	links := v.Chain()
	v.Age(5, links[0])
	v.StoreProxy.Requests()
	made := v.Incremental()
	equal(t, made.Counts, archive.Counts{})
	for _, request := range v.StoreProxy.Requests() {
		if strings.HasPrefix(request, "GET") && strings.HasSuffix(request, ".gz") {
			equal(t, path.Base(request), path.Base(made.At.Path))
		}
	}

	// A bookmark that is too far on would skip writes.
	v.Do("POST /orders", "{}")
	v.SetInManifest(made, "sequences", []any{v.Do("GET /orders")["update_seq"]})
	printed{T: t, Text: fmt.Sprint(v.Next().Damage)}.Has("manifest.json was changed")
}

func TestAnIncrementalHasOnlyWhatChanged(t *testing.T) {
	v := newVault(t)
	v.Do("PUT /orders/gone", "{}")
	full := v.Full()
	v.Remove("/orders/gone")
	v.Do("PUT /orders/new", "{}")
	made := v.Incremental()

	equal(t, made.Counts, archive.Counts{Documents: 1, DeletedDocuments: 1, Revisions: 2})
	text := v.Unzipped(strings.TrimPrefix(made.At.Path, "/"))
	lines := strings.Split(text, "\n")
	printed{T: t, Text: lines[0]}.Has(`"mode":"incremental"`)
	printed{T: t, Text: lines[1]}.Has(`{"parent":`, path.Base(full.At.Path), full.SHA256)
	printed{T: t, Text: text}.Has(`"_id":"gone"`, `"_id":"new"`).Lacks("p:kept")
	printed{T: t, Text: v.Object(archivetest.ManifestOf(made))}.Has(`"format": "terraform-provider-cloudant-incremental"`)
}

func TestAnIncrementalAsksForLessAfterATimeout(t *testing.T) {
	v := newVault(t)
	v.Full()
	check(t, v.Server.Fill(t.Context(), "orders", 700))
	v.Proxy.Use(testenv.PageCap(400))
	equal(t, v.Incremental().Counts.Revisions, 700)
}

// The chain must hold a write that comes between any two of a backup's requests.
func TestWritesDuringABackupReachTheNext(t *testing.T) {
	v := newVault(t)
	var writing sync.Mutex
	v.Proxy.Use(testenv.First(func() {
		writing.Lock()
		defer writing.Unlock()
		v.Edit("/orders/p:kept", object{"last": v.Do("POST /orders", "{}")["id"]})
	}))
	v.Next()
	v.Incremental()
	v.Proxy.Use()
	v.mustRestore(v.Incremental().At.String(), "restored")
	equal(t, v.everything("restored"), v.everything("orders"))
}
