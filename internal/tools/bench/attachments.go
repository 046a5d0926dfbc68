package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	throttledDocuments = 3000
	attachmentCount    = 3
	attachmentBytes    = 45_000_000
)

// throttledRestore times a whole apply under one Standard block, in both readings of how bulk writes are charged.
func (b *bench) throttledRestore() {
	documents := min(throttledDocuments, b.documents)
	var file strings.Builder
	for number := range documents {
		fmt.Fprintf(&file, `[{"_id":"%08d","_rev":"1-a","type":"order"}]`+"\n", number)
	}
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()

	for _, meter := range []*testenv.Meter{testenv.StandardBlock(), testenv.StandardBlock().WithDebt()} {
		w := b.workspace(b.server.Environment(proxy.URL))
		b.check(w.Write("backup.txt", file.String()))
		b.configure(w, fmt.Sprintf(`
resource "cloudant_database" "copy" {
  name         = "copy"
  restore_from = %q
}`, "file://"+filepath.Join(w.Dir, "backup.txt")))
		proxy.Use(meter.Layer)
		measured := b.through(proxy, w, "apply")
		b.expectDocuments("copy", documents)
		b.wipe()

		reading := "no debt"
		if meter.CarriesDebt {
			reading = "with debt"
		}
		total, denied := meter.Counts()
		share := float64(documents) / measured.wall.Seconds() / float64(meter.Limits["write"])
		b.report(fmt.Sprintf("Restore %d documents on a Standard block, %s", documents, reading), measured)
		b.printf("  share of the allowed writes: %.1f%%\n", 100*share)
		b.printf("  refused: %d of %d requests\n", denied, total)
	}
}

// attachments shows the memory of an expiry and a restore when the data is in a few large files.
func (b *bench) attachments() {
	store, err := testenv.StartS3(b.ctx)
	if err != nil {
		b.check(err)
		return
	}
	defer store.Stop()

	w, folder := b.readyToExpire(b.server, b.server.URL, store, 0)
	noise := make([]byte, attachmentBytes)
	for number := range attachmentCount {
		_, _ = rand.NewChaCha8([32]byte{byte(number)}).Read(noise) // it never fails
		b.check(b.server.Do(b.ctx, fmt.Sprintf("PUT /%s/%d/file", member, number), noise, nil))
	}
	before := b.listing(member)
	archive := b.terraform(w, "apply")
	b.configure(w, archivedSeries(february, folder)+restoredFrom(folder))
	restore := b.terraform(w, "apply")
	if b.listing("copy") != before {
		b.check(errors.New("the restored attachments differ from the archived ones"))
	}
	b.wipe()

	b.report(fmt.Sprintf("Archive %d attachments of %.0f MB", attachmentCount, megabytes(attachmentBytes)), archive)
	b.report("Restore them", restore)
}

// listing returns a database's documents, with their attachments' lengths and digests.
func (b *bench) listing(database string) string {
	var reply json.RawMessage
	b.check(b.server.Do(b.ctx, "GET /"+database+"/_all_docs?include_docs=true", nil, &reply))
	return string(reply)
}
