package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/fence"
)

const (
	maxPageRows = 2000
	// A page of fewer rows than this is read without bodies.
	minPageRowsWithBodies = batchDocuments / 4
	exportWorkers         = 3
)

// errAttachments restarts an export whose header promised none; couchrestore insists that the header is right.
var errAttachments = errors.New("the database has attachments")

// exporter writes one database's documents as the lines of a backup.
type exporter struct {
	client   *cloudant.Client
	database cloudant.Database
	work     job
	progress func(rows int64)
	// bodies is how many whole documents one request asks for.
	bodies *portion

	// These describe the feeds once they have been read.
	reading   copies.Reading
	compared  copies.Readings
	rows      int64
	designIDs []string
	// mergedEnds are the sequences to which the merged feeds were read.
	mergedEnds []string

	metAttachments atomic.Bool

	mu      sync.Mutex
	out     io.Writer
	pending batch
	counts  Counts
}

func newExporter(client *cloudant.Client, database cloudant.Database, work job, progress func(int64)) *exporter {
	return &exporter{
		client:   client,
		database: database,
		work:     work,
		progress: progress,
		bodies:   portionOfBodies(database),
		reading:  copies.Reading{Feed: work.source, Digest: &copies.Digest{}},
	}
}

// run writes the whole file, and reads the compared copies meanwhile.
func (e *exporter) run(ctx context.Context, out io.Writer) error {
	e.out = out
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return e.writeFile(ctx) })
	group.Go(func() (err error) {
		e.compared, err = copies.Read(ctx, e.work.compared)
		return err
	})
	return group.Wait()
}

// runIDs writes some documents, and reads no feed.
func (e *exporter) runIDs(ctx context.Context, out io.Writer, ids iter.Seq[string]) error {
	e.out = out
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(exportWorkers)
	fetch := func(chunk []string) { workers.Go(func() error { return e.fetch(ctx, chunk) }) }

	var chunk []string
	for id := range ids {
		if ctx.Err() != nil {
			break
		}
		chunk = append(chunk, id)
		if len(chunk) == batchDocuments {
			fetch(chunk)
			chunk = nil
		}
	}
	interrupted := ctx.Err()
	fetch(chunk)
	if err := cmp.Or(workers.Wait(), interrupted); err != nil {
		return err
	}
	return writeLine(e.out, e.pending.take())
}

func (e *exporter) writeFile(ctx context.Context) error {
	first := header{
		Name:        "terraform-provider-cloudant",
		Version:     strconv.Itoa(formatVersion),
		Mode:        "full",
		Attachments: e.work.attachments,
	}
	if err := json.NewEncoder(e.out).Encode(first); err != nil {
		return err
	}
	if err := e.writeData(ctx); err != nil {
		return err
	}
	// Design documents go last, so that their validators do not judge the data on a restore.
	slices.Sort(e.designIDs)
	if err := e.fetch(ctx, slices.Compact(e.designIDs)); err != nil {
		return err
	}
	return writeLine(e.out, e.pending.take())
}

// writeData writes all but the design documents.
func (e *exporter) writeData(ctx context.Context) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(exportWorkers)
	handOut := func(rows []cloudant.FeedRow) { e.handOut(ctx, workers, rows) }

	feedErr := e.readSource(ctx, handOut)
	for _, feed := range e.work.merged {
		if feedErr == nil {
			var end string
			end, feedErr = feed.ReadBeyond(ctx, e.reading.Digest, handOut)
			e.mergedEnds = append(e.mergedEnds, end)
		}
	}
	if err := workers.Wait(); err != nil {
		return err // it is what ended the feed too
	}
	if feedErr != nil {
		return feedErr
	}
	return writeLine(e.out, e.pending.take())
}

// readSource shows visit each page of the source's feed, without the fence's own rows.
func (e *exporter) readSource(ctx context.Context, visit func([]cloudant.FeedRow)) error {
	since := e.work.source.Start()
	rowsPortion := &portion{documents: maxPageRows}
	wantsBodies := true
	for {
		query := cloudant.ChangesQuery{
			Since:    since,
			Limit:    rowsPortion.size(),
			MaxBytes: maxReplyBytes,
		}
		if withBodies := min(query.Limit, e.bodies.size()); wantsBodies && withBodies >= minPageRowsWithBodies {
			query.Limit = withBodies
			query.IncludeDocs = true
		}
		query.Divisible = query.Limit > 1

		page, err := e.work.source.Page(ctx, query)
		if errors.Is(err, cloudant.ErrReplyTooLarge) && query.Divisible {
			if query.IncludeDocs {
				e.bodies.shrink(query.Limit)
			}
			if !query.IncludeDocs || cloudant.IsTimeout(err) {
				rowsPortion.shrink(query.Limit)
			}
			continue
		}
		if err != nil {
			return err
		}
		isLast := len(page.Results) < query.Limit && page.Pending == 0
		e.rows += int64(len(page.Results))
		e.progress(e.rows)

		rows := slices.DeleteFunc(page.Results, func(row cloudant.FeedRow) bool { return fence.IsOwn(row.ID) })
		e.count(rows)
		visit(rows)
		if isLast {
			e.reading.LastSeq = page.LastSeq
			return nil
		}
		since = page.LastSeq
		wantsBodies = bodiesPayOff(rows)
		rowsPortion.grow()
		e.bodies.grow()
	}
}

func (e *exporter) count(rows []cloudant.FeedRow) {
	e.reading.Digest.AddRows(rows)
	for _, row := range rows {
		if row.Deleted {
			e.counts.DeletedDocuments++
		} else {
			e.counts.Documents++
		}
	}
}

// bodiesPayOff reports whether most of the documents need no second request.
func bodiesPayOff(rows []cloudant.FeedRow) bool {
	simple := 0
	for _, row := range rows {
		if isFirstRevision(row) {
			simple++
		}
	}
	return 2*simple > len(rows)
}

// handOut gives the data documents to workers, and keeps the ids of the design documents for later.
func (e *exporter) handOut(ctx context.Context, workers *errgroup.Group, rows []cloudant.FeedRow) {
	var whole [][]byte
	var ids []string
	for _, row := range rows {
		if strings.HasPrefix(row.ID, designdoc.Prefix) {
			e.designIDs = append(e.designIDs, row.ID)
		} else if document := withHistory(row); document != nil {
			whole = append(whole, document)
		} else {
			ids = append(ids, row.ID)
		}
	}
	workers.Go(func() error { return e.write(whole) })
	for chunk := range slices.Chunk(ids, batchDocuments) {
		workers.Go(func() error { return e.fetch(ctx, chunk) })
	}
}

func isFirstRevision(row cloudant.FeedRow) bool {
	return len(row.Leaves) == 1 && strings.HasPrefix(row.Leaves[0].Rev, "1-")
}

// withHistory completes a document that was never updated, whose history is its
// own revision. For any other it returns nil, and the server must be asked.
func withHistory(row cloudant.FeedRow) []byte {
	if !isFirstRevision(row) || !bytes.HasSuffix(row.Doc, []byte("}")) || mayHaveAttachments(row.Doc) {
		return nil
	}
	// Finding the revision unescaped also shows that it needs no escaping below.
	rev := row.Leaves[0].Rev
	if strings.ContainsAny(rev, `"\`) || !bytes.Contains(row.Doc, []byte(`"_rev":"`+rev+`"`)) {
		return nil
	}
	history := `,"_revisions":{"start":1,"ids":["` + strings.TrimPrefix(rev, "1-") + `"]}}`
	return append(row.Doc[:len(row.Doc)-1], history...)
}

func mayHaveAttachments(document []byte) bool {
	return bytes.Contains(document, []byte(`"_attachments"`))
}

func (e *exporter) write(documents [][]byte) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, document := range documents {
		e.counts.Revisions++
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
