package main

import (
	"fmt"
	"path/filepath"

	"terraform-provider-cloudant/internal/testenv"
)

const member = "events_2020_01"

func archivedSeries(now, folder string) string {
	return fmt.Sprintf(`
provider "cloudant" { now = %q }

resource "cloudant_database_series" "events" {
  prefix      = "events"
  period      = "month"
  retain      = 0
  on_expiry   = "archive"
  archive_url = %q
}`, now, folder)
}

func restoredFrom(folder string) string {
	return fmt.Sprintf(`
data "cloudant_archives" "all" { url = %q }

resource "cloudant_database" "copy" {
  name         = "copy"
  restore_from = data.cloudant_archives.all.archives[0].url
}`, folder)
}

func (b *bench) archives() {
	store, err := testenv.StartS3(b.ctx)
	if b.check(err); err != nil {
		return
	}
	defer store.Stop()
	couchbackup, err := testenv.Tool(b.ctx, "couchbackup")
	b.check(err)
	b.compareArchiving(store, filepath.Dir(couchbackup), 100_000, repeats)
	b.compareArchiving(store, filepath.Dir(couchbackup), 1_000_000, 1)
}

// compareArchiving times whole applies: the CLI, the fence, the upload, the reading back and the deletion.
func (b *bench) compareArchiving(store *testenv.S3, tools string, documents, rounds int) {
	var curl, backup, archive, couchrestore, restore []cost
	for round := range rounds {
		folder := fmt.Sprintf("s3://%s/%d-%d", testenv.Bucket, documents, round)
		w := b.workspace(b.server.URL)
		w.Env = append(w.Env, store.Environment(store.URL)...)
		b.configure(w, archivedSeries("2020-01-15T00:00:00Z", folder))
		b.terraform(w, nil, "apply")
		b.check(b.server.Fill(b.ctx, member, documents))

		curl = append(curl, b.shell(`curl -sSf -o /dev/null "$COUCH_URL/`+member+`/_changes?include_docs=true"`))
		backup = append(backup, b.shell(fmt.Sprintf("%q --quiet --db %s > backup.txt", filepath.Join(tools, "couchbackup"), member)))
		b.configure(w, archivedSeries("2020-02-15T00:00:00Z", folder))
		archive = append(archive, b.terraform(w, nil, "apply"))

		b.check(b.server.Do(b.ctx, "PUT /copy", nil, nil))
		couchrestore = append(couchrestore, b.shell(fmt.Sprintf("%q --quiet --db copy < backup.txt", filepath.Join(tools, "couchrestore"))))
		b.check(b.server.Do(b.ctx, "DELETE /copy", nil, nil))
		b.configure(w, archivedSeries("2020-02-15T00:00:00Z", folder)+restoredFrom(folder))
		restore = append(restore, b.terraform(w, nil, "apply"))
		b.expectDocuments("copy", documents)
		b.wipe()
	}
	b.report(fmt.Sprintf("Archive %d documents to S3", documents), middle(archive))
	b.report("  curl of _changes?include_docs=true", middle(curl))
	b.report("  couchbackup", middle(backup))
	b.reportRatio("ratio to curl", middle(archive).wall, middle(curl).wall)
	b.reportRatio("ratio to couchbackup", middle(archive).wall, middle(backup).wall)
	b.report("Restore them", middle(restore))
	b.report("  couchrestore", middle(couchrestore))
	b.reportRatio("ratio to couchrestore", middle(restore).wall, middle(couchrestore).wall)
}

func (b *bench) expectDocuments(database string, count int) {
	var info struct {
		Documents int `json:"doc_count"`
	}
	if b.check(b.server.Do(b.ctx, "GET /"+database, nil, &info)); info.Documents != count {
		b.check(fmt.Errorf("%s has %d documents, and should have %d", database, info.Documents, count))
	}
}
