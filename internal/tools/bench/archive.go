package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"terraform-provider-cloudant/internal/testenv"
)

func (b *bench) archive() {
	b.compareArchiving(b.documents, repeats)
}

func (b *bench) archiveMillion() {
	b.compareArchiving(1_000_000, 1)
}

// compareArchiving sets an expiry and a restore beside curl and IBM's couchbackup. It times
// whole applies: the CLI, the fence, the upload, the reading back and the deletion.
func (b *bench) compareArchiving(documents, rounds int) {
	if !b.startStore() {
		return
	}

	var curl, theirBackup, archive, theirRestore, restore []cost
	for range rounds {
		w, folder := b.readyToExpire(b.server, b.server.URL, documents)
		curl = append(curl, b.shell(b.server.URL, `curl -sSf -o /dev/null "$COUCH_URL/%s/_changes?include_docs=true"`, member))
		theirBackup = append(theirBackup, b.couchbackup(b.server.URL, member))
		archive = append(archive, b.terraform(w, "apply"))

		b.do("PUT /copy")
		theirRestore = append(theirRestore, b.couchrestore(b.server.URL, "copy"))
		b.do("DELETE /copy")
		b.configure(w, archivedSeries(february, folder)+restoredFrom(folder))
		restore = append(restore, b.terraform(w, "apply"))
		b.expectDocuments("copy", documents)
		b.wipe()
	}

	b.report(fmt.Sprintf("Archive %d documents to S3", documents), median(archive))
	b.report("  curl of _changes?include_docs=true", median(curl))
	b.report("  couchbackup", median(theirBackup))
	b.reportRatio("ratio to curl", median(archive).wall, median(curl).wall)
	b.reportRatio("ratio to couchbackup", median(archive).wall, median(theirBackup).wall)
	b.report("Restore them", median(restore))
	b.report("  couchrestore", median(theirRestore))
	b.reportRatio("ratio to couchrestore", median(restore).wall, median(theirRestore).wall)
}

// readyToExpire creates a series on a server, which it reaches at url, and fills its member.
// The workspace's next apply archives that member into a folder of its own.
func (b *bench) readyToExpire(
	server *testenv.CouchDB,
	url string,
	documents int,
) (w *testenv.Workspace, folder string) {
	w = b.workspace(slices.Concat(server.Environment(url), b.store.Environment(b.store.URL)))
	folder = fmt.Sprintf("s3://%s/%s", testenv.Bucket, filepath.Base(w.Dir))
	b.configure(w, archivedSeries(january, folder))
	b.terraform(w, "apply")
	b.check(server.Fill(b.ctx, member, documents))
	b.configure(w, archivedSeries(february, folder))
	return w, folder
}

func (b *bench) expectDocuments(database string, count int) {
	var info struct {
		Documents int `json:"doc_count"`
	}
	b.check(b.server.Do(b.ctx, "GET /"+database, nil, &info))
	if info.Documents != count {
		b.check(fmt.Errorf("%s has %d documents, and should have %d", database, info.Documents, count))
	}
}
