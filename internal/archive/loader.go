package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	restoreWorkers = 5
	// checkpointInterval, and the second's work that each worker holds, is what a kill costs.
	checkpointInterval = 10 * time.Second
)

// loader sends a backup's documents to a database, and records how far it has got.
type loader struct {
	sender
	mark     restoreMark
	markedAt time.Time

	// read counts the data documents so far, sent or skipped.
	read int64
	// design is held back: a validator would refuse old data, and indexing would slow the load.
	design []revision
	// Some exports have no revisions, and the server takes the two kinds in separate requests.
	revised   batch
	unrevised batch

	workers   *errgroup.Group
	workerCtx context.Context
}

// resume takes over how far an earlier try with the same backup got, and marks the database.
func (l *loader) resume(ctx context.Context) error {
	earlier, err := cloudant.ReadMark[restoreMark](ctx, l.client, l.database.Name, restoreMarkName)
	if err != nil {
		return err
	}
	if earlier != nil && earlier.SHA256 == l.mark.SHA256 {
		l.mark.Sent = earlier.Sent
	}
	return l.checkpoint(ctx)
}

// startOver has the next try send everything again.
func (l *loader) startOver(ctx context.Context) error {
	l.read = 0
	l.mark.Sent = 0
	return l.checkpoint(ctx)
}

// add takes a revision, and in time closes its spool.
func (l *loader) add(ctx context.Context, found revision) error {
	if found.isDesign() {
		found.body = bytes.Clone(found.body)
		l.design = append(l.design, found)
		return nil
	}
	l.read++
	// The provider's notes were about another database.
	if l.read <= l.mark.Sent || strings.HasPrefix(found.id, localPrefix+"terraform-") {
		found.spool.close()
		return nil
	}

	sent, err := l.queue(found)
	switch {
	case err != nil:
		return err
	case l.workerCtx.Err() != nil:
		return l.drain(ctx)
	case sent && time.Since(l.markedAt) >= checkpointInterval:
		return l.checkpoint(ctx)
	default:
		return nil
	}
}

// queue reports whether a revision went to a worker, or completed a batch that did.
func (l *loader) queue(found revision) (sent bool, err error) {
	if found.spool.isOnDisk() {
		found.body = bytes.Clone(found.body)
		ctx := l.workerCtx
		l.workers.Go(func() error {
			defer found.spool.close()
			return l.sendApart(ctx, found)
		})
		return true, nil
	}

	document, err := found.bytes(forServer)
	if err != nil {
		return false, err
	}
	keepRevisions := found.rev != ""
	pending := &l.unrevised
	if keepRevisions {
		pending = &l.revised
	}
	full := pending.add(document)
	if full == nil && len(pending.documents) >= 10*l.client.WriteBatch() {
		full = pending.take()
	}
	l.handOut(full, keepRevisions)
	return full != nil, nil
}

func (l *loader) handOut(documents [][]byte, keepRevisions bool) {
	if len(documents) == 0 {
		return
	}
	ctx := l.workerCtx
	l.workers.Go(func() error { return l.sendBatch(ctx, documents, keepRevisions) })
}

// finish sends the design documents, and marks the restore as finished. It returns those that were refused.
func (l *loader) finish(ctx context.Context) (leftOut []*RefusedError, err error) {
	if err := l.checkpoint(ctx); err != nil {
		return nil, err
	}
	for _, design := range l.design {
		if fence.IsOwn(design.id) { // another tool's backup may have caught one
			continue
		}
		err := l.sendOne(ctx, design)
		if refused, ok := errors.AsType[*RefusedError](err); ok {
			leftOut = append(leftOut, refused)
			continue
		}
		if err != nil {
			return nil, err
		}
		if content, err := jsonvalue.Parse(string(design.body)); err == nil {
			l.client.NoteRestored(l.database.Name, design.id, content)
		}
	}
	l.mark.Finished = true
	return leftOut, cloudant.WriteMark(ctx, l.client, l.database.Name, restoreMarkName, l.mark)
}

// drain waits until the server has stored all that was queued.
func (l *loader) drain(ctx context.Context) error {
	if l.workers != nil {
		l.handOut(l.revised.take(), true)
		l.handOut(l.unrevised.take(), false)
		if err := l.workers.Wait(); err != nil {
			return err
		}
	}
	l.workers, l.workerCtx = errgroup.WithContext(ctx)
	l.workers.SetLimit(restoreWorkers)
	return nil
}

// checkpoint records in the database how far the restore has got.
func (l *loader) checkpoint(ctx context.Context) error {
	if err := l.drain(ctx); err != nil {
		return err
	}
	l.mark.Sent = max(l.mark.Sent, l.read)
	l.markedAt = time.Now()
	tflog.Info(ctx, fmt.Sprintf("Restored %d documents into %s", l.mark.Sent, l.database.Name))
	return cloudant.WriteMark(ctx, l.client, l.database.Name, restoreMarkName, l.mark)
}

// close waits for the workers, and frees the disk.
func (l *loader) close() {
	if l.workers != nil {
		_ = l.workers.Wait() // their error was returned already, or another came first
	}
	for _, design := range l.design {
		design.spool.close()
	}
}
