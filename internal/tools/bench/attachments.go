package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
)

const (
	attachmentCount = 3
	attachmentBytes = 45_000_000
)

// attachments shows the memory of an expiry and a restore when the data is in a few large files.
func (b *bench) attachments() {
	if !b.startStore() {
		return
	}

	w, folder := b.readyToExpire(b.server, b.server.URL, 0)
	b.attachLargeFiles(member)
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

func (b *bench) attachLargeFiles(database string) {
	noise := make([]byte, attachmentBytes)
	for number := range attachmentCount {
		_, _ = rand.NewChaCha8([32]byte{byte(number)}).Read(noise) // it never fails
		b.check(b.server.Do(b.ctx, fmt.Sprintf("PUT /%s/%d/file", database, number), noise, nil))
	}
}

// listing returns a database's documents, with their attachments' lengths and digests.
func (b *bench) listing(database string) string {
	var reply json.RawMessage
	b.check(b.server.Do(b.ctx, "GET /"+database+"/_all_docs?include_docs=true", nil, &reply))
	return string(reply)
}
