package archive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
)

const (
	maxPageRows = 2000
	// A larger reply is asked for again in halves, which bounds memory whatever the documents' size.
	maxReplyBytes = 4 << 20
	exportWorkers = 3
	fenceID       = designdoc.Prefix + designdoc.FenceName
)

// errAttachments restarts an export whose header promised none; couchrestore insists that the header is right.
var errAttachments = errors.New("the database has attachments")

// exporter writes one database's documents as the lines of a backup.
type exporter struct {
	client      *cloudant.Client
	database    string
	attachments bool
	progress    func(rows int64)
	// settled is when writes that were under way have landed. The feed is read up to then at least.
	settled time.Time

	// These describe the feed once it has been read.
	lastSeq string
	rows    int64
	fence   *cloudant.Change

	mu        sync.Mutex
	out       io.Writer
	pending   batch
	revisions int64
}

func (e *exporter) run(ctx context.Context, out io.Writer) error {
	e.out = out
	first := header{Name: "terraform-provider-cloudant", Version: fmt.Sprint(formatVersion), Mode: "full", Attachments: e.attachments}
	if err := json.NewEncoder(out).Encode(first); err != nil {
		return err
	}
	workers, workerCtx := errgroup.WithContext(ctx)
	workers.SetLimit(exportWorkers)
	designIDs, feedErr := e.readFeed(workerCtx, workers)
	if err := workers.Wait(); err != nil {
		return err
	}
	if feedErr != nil {
		return feedErr
	}
	// Design documents go last, so that their validators do not judge the data on a restore.
	if err := writeLine(out, e.pending.take()); err != nil {
		return err
	}
	if err := e.fetch(ctx, designIDs); err != nil {
		return err
	}
	return writeLine(out, e.pending.take())
}

// readFeed hands the data documents to workers, and returns the ids of the design documents.
func (e *exporter) readFeed(ctx context.Context, workers *errgroup.Group) (designIDs []string, err error) {
	query := cloudant.ChangesQuery{Since: "0", Limit: maxPageRows, IncludeDocs: true, MaxBytes: maxReplyBytes}
	for {
		asked := time.Now()
		page, err := e.client.Changes(ctx, e.database, query)
		if errors.Is(err, cloudant.ErrReplyTooLarge) && query.Limit > 1 {
			query.Limit /= 2
			query.IncludeDocs = query.IncludeDocs && query.Limit >= batchDocuments/4
			continue
		} else if err != nil {
			return nil, err
		}
		var whole [][]byte
		var ids []string
		simple := 0
		for _, change := range page.Results {
			if isFirstRevision(change) {
				simple++
			}
			if change.ID == fenceID {
				e.fence = &change
			} else if strings.HasPrefix(change.ID, designdoc.Prefix) {
				designIDs = append(designIDs, change.ID)
			} else if document := withHistory(change); document != nil {
				whole = append(whole, document)
			} else {
				ids = append(ids, change.ID)
			}
		}
		workers.Go(func() error { return e.write(whole) })
		for chunk := range slices.Chunk(ids, batchDocuments) {
			workers.Go(func() error { return e.fetch(ctx, chunk) })
		}
		e.lastSeq, e.rows = page.LastSeq, e.rows+int64(len(page.Results))
		e.progress(e.rows)
		if len(page.Results) < query.Limit && page.Pending == 0 {
			if !asked.Before(e.settled) {
				return designIDs, nil
			}
			if err := cloudant.Sleep(ctx, time.Until(e.settled)); err != nil {
				return nil, err
			}
		}
		// Bodies in the feed pay off only while most of them need no second request.
		query.Since, query.IncludeDocs = page.LastSeq, 2*simple > len(page.Results) && query.Limit >= batchDocuments/4
	}
}

func isFirstRevision(change cloudant.Change) bool {
	return len(change.Leaves) == 1 && strings.HasPrefix(change.Leaves[0].Rev, "1-")
}

// withHistory completes a document that was never updated, whose history is its
// own revision. For any other it returns nil, and the server must be asked.
func withHistory(change cloudant.Change) []byte {
	if !isFirstRevision(change) || !bytes.HasSuffix(change.Doc, []byte("}")) || mayHaveAttachments(change.Doc) {
		return nil
	}
	// Finding the revision unescaped also shows that it needs no escaping below.
	rev := change.Leaves[0].Rev
	if strings.ContainsAny(rev, `"\`) || !bytes.Contains(change.Doc, []byte(`"_rev":"`+rev+`"`)) {
		return nil
	}
	return append(change.Doc[:len(change.Doc)-1], `,"_revisions":{"start":1,"ids":["`+rev[2:]+`"]}}`...)
}

func (e *exporter) fetch(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	limit := int64(maxReplyBytes)
	if len(ids) == 1 {
		limit = MaxLineBytes
	}
	leaves, err := e.client.Revisions(ctx, e.database, ids, limit)
	if errors.Is(err, cloudant.ErrReplyTooLarge) && len(ids) > 1 {
		for part := range slices.Chunk(ids, (len(ids)+3)/4) {
			if err := e.fetch(ctx, part); err != nil {
				return err
			}
		}
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read document %q or those after it: %w", ids[0], err)
	}
	documents := make([][]byte, len(leaves))
	for i, leaf := range leaves {
		var attachments int
		if documents[i], attachments, err = respellAttachments(leaf, serverTypeKey, fileTypeKey); err != nil {
			return err
		}
		if attachments > 0 && !e.attachments {
			return errAttachments
		}
	}
	return e.write(documents)
}

func (e *exporter) write(documents [][]byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, document := range documents {
		e.revisions++
		// In JSON, a raw line break can only be white space.
		if bytes.IndexByte(document, '\n') >= 0 {
			document = bytes.ReplaceAll(document, []byte("\n"), []byte(" "))
		}
		if err := writeLine(e.out, e.pending.add(document)); err != nil {
			return err
		}
	}
	return nil
}
