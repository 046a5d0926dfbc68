package transfer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
)

// MaxDocumentBytes bounds one document with its conflicts, and without the data of its attachments.
const MaxDocumentBytes = 64 << 20

// Source is a database to read from, and what has been learned of how much to ask for at once.
type Source struct {
	client   *cloudant.Client
	database cloudant.Database
	portion  *copies.Portion
	// wantsStubs spares a reader that does not need the attachments' data.
	wantsStubs bool
}

// NewSource goes by the database's description.
func NewSource(client *cloudant.Client, database cloudant.Database) *Source {
	return &Source{
		client:   client,
		database: database,
		portion:  copies.PortionOfBodies(database, batchDocuments),
	}
}

// WithStubs has the source read no attachment with its document.
func (s *Source) WithStubs() *Source {
	s.wantsStubs = true
	return s
}

// fetch reads every leaf of some documents, and shows use a part of them at a time.
func (s *Source) fetch(ctx context.Context, ids []string, use Use) error {
	return inParts(ids, s.portion, func(part []string) error {
		bodies, err := s.readBodies(ctx, part)
		if errors.Is(err, cloudant.ErrTooMuchAtOnce) && len(part) == 1 {
			return fmt.Errorf("document %q of %q takes more than %d bytes with its conflicts and without its attachments, "+
				"which is the limit; delete its conflicting revisions, or split it", part[0], s.database.Name, MaxDocumentBytes)
		}
		if err != nil {
			return nameDocuments("read", s.database, part[0], len(part), err)
		}
		documents, err := documentsOf(s.client, s.database, bodies)
		if err != nil {
			return nameDocuments("read", s.database, part[0], len(part), err)
		}
		return use(ctx, documents)
	})
}

// readBodies reads documents with their attachments if all fits one reply, and otherwise with stubs.
func (s *Source) readBodies(ctx context.Context, ids []string) ([]json.RawMessage, error) {
	triesInline := s.portion.Size() > 0 && !s.wantsStubs
	if triesInline {
		bodies, err := s.client.Revisions(ctx, s.database, ids, copies.MaxReplyBytes)
		if !errors.Is(err, cloudant.ErrTooMuchAtOnce) || cloudant.IsTimeout(err) && len(ids) > 1 {
			return bodies, err
		}
	}

	bodies, err := s.client.RevisionsWithStubs(ctx, s.database, ids, maxReplyFor(ids))
	// A few large attachments say nothing of the next documents, but many small ones do.
	plain := slices.DeleteFunc(slices.Clone(bodies), func(body json.RawMessage) bool { return mayHaveAttachments(body) })
	if triesInline && 2*len(plain) < len(bodies) {
		s.portion.Shrink(len(ids))
	}
	return bodies, err
}

func maxReplyFor(ids []string) int64 {
	if len(ids) == 1 {
		return MaxDocumentBytes
	}
	return copies.MaxReplyBytes
}

// Leaves reads, from every copy that is up, only the revisions of those documents that exist.
func (s *Source) Leaves(ctx context.Context, ids []string) (map[string][]cloudant.Leaf, error) {
	var mu sync.Mutex
	all := map[string][]cloudant.Leaf{}
	read := func(ctx context.Context, ids []string) error {
		return inParts(ids, s.portion, func(part []string) error {
			leaves, err := s.client.Leaves(ctx, s.database, part, maxReplyFor(part))
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(all, leaves)
			return nameDocuments("read", s.database, part[0], len(part), err)
		})
	}
	err := Read(ctx, func(_ context.Context, r *Reader) error { return r.inBatches(s, ids, read) })
	return all, err
}
