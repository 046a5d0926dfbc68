package removal

import (
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

const accessDenied = `<Error><Code>AccessDenied</Code><Message>Denied.</Message></Error>`

func secondPart(layer testenv.Layer) testenv.Layer {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Query().Get("partNumber") == "2" {
			layer(w, r, next)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestFailedArchiveLeavesTheDatabaseWholeAndWritable(t *testing.T) {
	flip := testenv.Rewrite(func(status int, body []byte) (int, []byte) {
		body[len(body)/2] ^= 1
		return status, body
	})
	refuse := testenv.Reply(403, accessDenied)
	s := onOneNode(t)
	target := s.orders()
	s.Do("PUT /orders/noise/file", string(archivetest.Noise(6<<20, 0))) // more than one part

	faults := map[string]testenv.Layer{
		"store-refuses":    refuse,
		"fails-mid-upload": testenv.On(`^PUT .*\.gz$`, secondPart(refuse)),
		"corrupted-object": testenv.On(`^GET .*\.gz$`, flip),
		"no-manifest":      testenv.On(`^PUT .*\.json$`, refuse),
	}
	for name, fault := range faults {
		s.StoreProxy.Use(fault)
		t.Log(name, s.failsToExpire(target).Text)
		equal(t, s.Status("PUT /orders/after-"+name, "{}"), 201)
		equal(t, s.Archives(), []string{})
	}

	s.StoreProxy.Use()
	s.mustExpire(target)
	archived := s.Unzipped(s.Archives()[0])
	for name := range faults {
		equal(t, strings.Contains(archived, `"_id":"after-`+name+`"`), true)
	}
}

func TestFailedExpiryKeepsTheWholeSecurityObject(t *testing.T) {
	s := onOneNode(t)
	target := s.orders()
	s.Do("PUT /orders/_security", `{"readers":{"names":["bob"]},"shop":{"tier":1}}`)
	s.Do("PUT /orders/_design/broken", `{"validate_doc_update":"function (doc) { doc.type.length; }"}`)
	before := s.Do("GET /orders/_security")
	s.StoreProxy.Use(testenv.On(`^PUT `, testenv.Reply(403, accessDenied)))

	s.failsToExpire(target).Has("cannot write s3://")

	equal(t, s.Do("GET /orders/_security"), before)
	equal(t, s.Designs("orders"), []string{"_design/broken"})
}

func TestARuleThatActsAtOnceIsNamed(t *testing.T) {
	const rules = `<LifecycleConfiguration>
<Rule><ID>old-logs</ID><Status>Enabled</Status><Filter><Prefix>logs/</Prefix></Filter>
<Transition><Days>3</Days><StorageClass>GLACIER</StorageClass></Transition></Rule>
<Rule><ID>freeze-all</ID><Status>Enabled</Status><Filter/>
<Transition><Days>0</Days><StorageClass>GLACIER</StorageClass></Transition></Rule>
</LifecycleConfiguration>`
	s := onOneNode(t)
	target := s.orders()
	s.StoreProxy.Use(
		testenv.On(`^GET .*\.(gz|json)$`, testenv.Reply(403, `<Error><Code>InvalidObjectState</Code></Error>`)),
		func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.URL.Query().Has("lifecycle") {
				_, _ = io.WriteString(w, rules)
				return
			}
			next.ServeHTTP(w, r)
		},
	)
	s.failsToExpire(target).
		Has(`The rule "freeze-all" moves objects to GLACIER after 0 days`, "at least 1 day").
		Lacks("old-logs")
	equal(t, s.Status("POST /orders", "{}"), 201)
}

func TestAccountsThatShareAFolderDoNotCollide(t *testing.T) {
	t.Parallel()
	server := testenv.Server(t)
	folder := t.TempDir()
	for range 2 { // each site reaches the server by another URL
		s := siteOn(t, server)
		archiver := s.ArchiverAt("file://"+folder, s.remover.Client)
		_, err := s.remover.ArchiveAndDelete(t.Context(), s.orders(), archiver, archive.Expiry)
		check(t, err)
	}
	files, err := filepath.Glob(filepath.Join(folder, "*", "orders", "*.gz"))
	check(t, err)
	equal(t, len(files), 2)
	equal(t, filepath.Dir(files[0]) == filepath.Dir(files[1]), false)
}
