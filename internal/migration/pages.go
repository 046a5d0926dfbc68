package migration

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/parallel"
)

const (
	// A page has the second format only if it needs it, and a release that knows no outputs then refuses the ledger.
	plainFormat   = 1
	outputsFormat = 2
	// maxPageBytes keeps a page under Cloudant's 1 MB, even if it does not compress.
	maxPageBytes = 700_000
	// maxUnpackedBytes is far above any page that was written here.
	maxUnpackedBytes = 8 << 20
)

// page is one addition to the ledger. Pages are never changed, so no copy of one can be stale.
type page struct {
	// Restart, if set, is the hash of the recipe. All must then be read and placed again.
	Restart string `json:"restart,omitempty"`
	// Step numbers the entries, whose documents are written after the page.
	Step    int     `json:"step"`
	Entries []entry `json:"entries,omitempty"`
	// Written lists earlier steps whose documents have all been written.
	Written []int        `json:"written,omitempty"`
	Reached []checkpoint `json:"reached,omitempty"`
	Fences  *fences      `json:"fences,omitempty"`
}

// checkpoint is how far one feed of a source has been copied.
type checkpoint struct {
	Feed  feedKey `json:"feed"`
	Since string  `json:"since"`
}

type feedKey struct {
	Source databaseKey `json:"source"`
	// Copies is a hash of the copies that the feed reads.
	Copies string `json:"copies"`
}

// fences says where a cutover may have raised some.
type fences struct {
	Sources []string `json:"sources"`
	// AreFinal is set once the cutover has finished.
	AreFinal bool `json:"final,omitempty"`
}

// split returns pages that are each small enough, and together say the same.
func (p page) split() []page {
	hasLongEntry := len(p.Entries) == 1 && max(len(p.Entries[0].Outputs), len(p.Entries[0].Former)) > 1
	isDivisible := len(p.Entries) > 1 || len(p.Reached) > 1 || hasLongEntry
	if !isDivisible || len(encode(p)) <= maxPageBytes {
		return []page{p}
	}
	if hasLongEntry {
		p.Entries = p.Entries[0].halves()
	}
	first := p
	first.Entries = p.Entries[:len(p.Entries)/2]
	first.Reached = p.Reached[:len(p.Reached)/2]
	second := page{
		Step:    p.Step,
		Entries: p.Entries[len(first.Entries):],
		Reached: p.Reached[len(first.Reached):],
	}
	return slices.Concat(first.split(), second.split())
}

func (p page) format() int {
	if slices.ContainsFunc(p.Entries, func(e entry) bool { return len(e.Outputs) > 0 || e.IsPart }) {
		return outputsFormat
	}
	return plainFormat
}

// storedPage is a page as a _local document.
type storedPage struct {
	Format int `json:"format"`
	// Ledger tells the page from one that an earlier migration of the same name left.
	Ledger string `json:"ledger"`
	// Gzip is the page's JSON, compressed.
	Gzip []byte `json:"gzip"`
}

func (s storedPage) unpack() (page, error) {
	if s.Format > outputsFormat {
		return page{}, fmt.Errorf("it has format %d, which a later version of the provider wrote; upgrade", s.Format)
	}
	reader, err := gzip.NewReader(bytes.NewReader(s.Gzip))
	if err != nil {
		return page{}, err
	}
	text, err := io.ReadAll(io.LimitReader(reader, maxUnpackedBytes))
	if err != nil {
		return page{}, err
	}
	var unpacked page
	err = jsonvalue.DecodeBulk(text, &unpacked)
	return unpacked, err
}

// shelf is where a migration's pages are kept: one database's _local documents, numbered from 0.
type shelf struct {
	client    *cloudant.Client
	database  string
	migration string
}

func (s shelf) noteName(number int) string {
	return fmt.Sprintf("terraform-migration-%s-%d", s.migration, number)
}

// read returns nil past the last page.
func (s shelf) read(ctx context.Context, number int) (*storedPage, error) {
	stored, err := cloudant.ReadNote[storedPage](ctx, s.client, s.database, s.noteName(number))
	if err != nil {
		return nil, s.unreadable(number, err)
	}
	return stored, nil
}

func (s shelf) unreadable(number int, err error) error {
	return fmt.Errorf("cannot read the ledger's page _local/%s in %q: %w", s.noteName(number), s.database, err)
}

// readAll shows visit each page in order, and returns the ledger's id, or "" if there is none.
func (s shelf) readAll(ctx context.Context, visit func(page) error) (string, error) {
	id := ""
	for first, window := 0, 1; ; first, window = first+window, min(2*window, parallel.Limit) {
		stored, err := parallel.Map(ctx, numbers(first, window), func(number int) (*storedPage, error) {
			return s.read(ctx, number)
		})
		if err != nil {
			return "", err
		}
		for i, found := range stored {
			if found == nil || id != "" && found.Ledger != id {
				return id, nil
			}
			id = found.Ledger
			unpacked, err := found.unpack()
			if err != nil {
				return "", s.unreadable(first+i, err)
			}
			if err := visit(unpacked); err != nil {
				return "", err
			}
		}
	}
}

// write stores a page, unless the turn is no longer this run's.
func (s shelf) write(ctx context.Context, own *turn, id string, number int, written page) error {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	if _, err := writer.Write(encode(written)); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	stored := storedPage{
		Format: written.format(),
		Ledger: id,
		Gzip:   packed.Bytes(),
	}
	return cloudant.WriteNoteIf(ctx, s.client, s.database, s.noteName(number), stored, own.check)
}

// clear removes the first page first, so that a part of the ledger never passes for the whole.
func (s shelf) clear(ctx context.Context) error {
	pages := 0
	_, err := s.readAll(ctx, func(page) error {
		pages++
		return nil
	})
	if err != nil || pages == 0 {
		return err
	}
	remove := func(number int) error { return s.client.DeleteNote(ctx, s.database, s.noteName(number)) }
	if err := remove(0); err != nil {
		return err
	}
	return parallel.Each(ctx, numbers(1, pages-1), remove)
}

func numbers(first, count int) []int {
	var all []int
	for i := range count {
		all = append(all, first+i)
	}
	return all
}

// encode takes only plain data, which cannot fail.
func encode(written page) []byte {
	text, err := json.Marshal(written)
	if err != nil {
		panic(err)
	}
	return text
}
