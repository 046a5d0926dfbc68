package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-log/tflog"
	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
)

const (
	restoreMarkName = "terraform-restore"
	restoreWorkers  = 5
	// checkpointDocuments is how much a resumed restore may have to send again.
	checkpointDocuments = 50_000
	maxDesignBytes      = 64 << 20
)

// restoreMark says how far a restore got. It stays afterwards, so that no series expires the database.
type restoreMark struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
	// Sent counts the data documents, from the start of the file, that the server has stored.
	Sent     int64 `json:"sent"`
	Finished bool  `json:"finished"`
}

// IsRestored reports whether a database was filled from a backup, wholly or in part.
func IsRestored(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	mark, err := cloudant.ReadMark[restoreMark](ctx, client, database, restoreMarkName)
	return mark != nil, err
}

// Source is a backup that has been read whole and found sound.
type Source struct {
	store objectstore.Store
	at    objectstore.Location
	sum   string
	// Manifest is nil for a plain couchbackup file.
	Manifest *Manifest
}

// OpenSource checks a backup from end to end, before anything is created from it.
func OpenSource(ctx context.Context, store objectstore.Store, at objectstore.Location) (Source, error) {
	source := Source{store: store, at: at}
	archive, err := readManifest(ctx, store, at)
	switch {
	case errors.Is(err, objectstore.ErrNotFound):
		source.sum, _, err = measure(ctx, store, at)
	case err == nil:
		source.sum, source.Manifest = archive.SHA256, &archive.Manifest
		err = archive.Verify(ctx, store)
	}
	return source, err
}

// Unfinished reports whether a database is a restore of this backup that was cut short.
func (s Source) Unfinished(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	mark, err := cloudant.ReadMark[restoreMark](ctx, client, database, restoreMarkName)
	return mark != nil && mark.SHA256 == s.sum && !mark.Finished, err
}

// Restore fills a database, going on from where an earlier try stopped.
func (s Source) Restore(ctx context.Context, client *cloudant.Client, database string) error {
	release, err := takeSlot(ctx)
	if err != nil {
		return err
	}
	defer release()
	r := restorer{client: client, database: database, mark: restoreMark{Source: s.at.String(), SHA256: s.sum}}
	earlier, err := cloudant.ReadMark[restoreMark](ctx, client, database, restoreMarkName)
	if err != nil {
		return err
	}
	if earlier != nil && earlier.SHA256 == s.sum {
		r.mark.Sent = earlier.Sent
	}
	if err := r.checkpoint(ctx); err != nil {
		return err
	}
	sum, err := scan(ctx, s.store, s.at, func(line []byte) error { return r.addLine(ctx, line) })
	if err != nil {
		_ = r.workers.Wait() // the scan's error is the workers' own, or came first
		return err
	}
	if err := r.checkpoint(ctx); err != nil {
		return err
	}
	if sum != s.sum {
		return fmt.Errorf("%s changed while it was being restored", s.at)
	}
	// Design documents go last: a validator would refuse old data, and indexing would slow the load.
	for _, document := range r.design {
		r.queue(document)
	}
	if err := r.drain(ctx); err != nil {
		return err
	}
	r.mark.Finished = true
	return r.checkpoint(ctx)
}

type entry struct {
	envelope
	raw []byte
}

type restorer struct {
	client   *cloudant.Client
	database string
	mark     restoreMark

	read        int64
	design      []entry
	designBytes int
	// Old backups have no revisions, and the server takes the two kinds in separate requests.
	revised, unrevised batch
	workers            *errgroup.Group
	workerCtx          context.Context
}

func (r *restorer) addLine(ctx context.Context, line []byte) error {
	var documents []json.RawMessage
	var envelopes []envelope
	if err := errors.Join(jsonvalue.DecodeBulk(line, &documents), jsonvalue.DecodeBulk(line, &envelopes)); err != nil {
		return err
	}
	for i, document := range documents {
		raw, _, err := respellAttachments(document, fileTypeKey, serverTypeKey)
		if err != nil {
			return err
		}
		e := entry{envelope{ID: envelopes[i].ID, Rev: envelopes[i].Rev}, raw}
		if strings.HasPrefix(e.ID, designdoc.Prefix) {
			if r.designBytes += len(raw); r.designBytes > maxDesignBytes {
				return fmt.Errorf("the design documents take more than %d bytes, which is the limit", maxDesignBytes)
			}
			if e.ID != fenceID { // another tool's backup may have caught one
				r.design = append(r.design, e)
			}
		} else if r.read++; r.read > r.mark.Sent {
			r.queue(e)
		}
	}
	if r.workerCtx.Err() != nil {
		return errors.Join(r.workers.Wait(), ctx.Err())
	}
	if r.read-r.mark.Sent >= checkpointDocuments {
		return r.checkpoint(ctx)
	}
	return nil
}

func (r *restorer) queue(e entry) {
	if e.Rev != "" {
		r.send(r.revised.add(e.raw), true)
	} else {
		r.send(r.unrevised.add(e.raw), false)
	}
}

func (r *restorer) send(documents [][]byte, keepRevisions bool) {
	if ctx := r.workerCtx; len(documents) > 0 {
		r.workers.Go(func() error { return r.client.PutRevisions(ctx, r.database, documents, keepRevisions) })
	}
}

// drain waits until the server has stored all that was queued.
func (r *restorer) drain(ctx context.Context) error {
	if r.workers != nil {
		r.send(r.revised.take(), true)
		r.send(r.unrevised.take(), false)
		if err := r.workers.Wait(); err != nil {
			return err
		}
	}
	r.workers, r.workerCtx = errgroup.WithContext(ctx)
	r.workers.SetLimit(restoreWorkers)
	return nil
}

func (r *restorer) checkpoint(ctx context.Context) error {
	if err := r.drain(ctx); err != nil {
		return err
	}
	r.mark.Sent = max(r.mark.Sent, r.read)
	tflog.Info(ctx, fmt.Sprintf("Restored %d documents into %s", r.mark.Sent, r.database))
	return cloudant.WriteMark(ctx, r.client, r.database, restoreMarkName, r.mark)
}
