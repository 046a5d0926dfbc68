package archive

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/transfer"
)

const (
	// A load is about two seconds' work where the pace is limited. Two of them, and checkpointInterval, are what a kill costs.
	loadBatches        = 60
	loadDocuments      = 3300
	loadBytes          = 2 << 20
	checkpointInterval = 5 * time.Second
)

// loader sends a backup's documents to a database, and records how far it has got.
type loader struct {
	client   *cloudant.Client
	database cloudant.Database
	writer   *transfer.Writer
	note     restoreNote
	notedAt  time.Time

	// read counts the data documents so far, sent or skipped.
	read int64
	// pending is the next load.
	pending      []transfer.Write
	pendingBytes int
	// design is held back: a validator would refuse old data, and indexing would slow the load.
	design []transfer.Write
}

// resume takes over how far an earlier try with the same backup got, and leaves the note.
func (l *loader) resume(ctx context.Context) error {
	earlier, err := readRestoreNote(ctx, l.client, l.database.Name)
	if err != nil {
		return err
	}
	if earlier != nil && earlier.SHA256 == l.note.SHA256 {
		l.note.Sent = earlier.Sent
	}
	return l.checkpoint(ctx)
}

// startOver has the next try send everything again.
func (l *loader) startOver(ctx context.Context) error {
	err := l.writer.Wait()
	l.note.Sent = 0
	return errors.Join(err, l.checkpoint(ctx))
}

// add takes a revision, and in time closes its spool.
func (l *loader) add(ctx context.Context, found transfer.Revision) error {
	found.Body = bytes.Clone(found.Body)
	write := transfer.Write{Into: l.database, Revision: found}
	if isDesign(found.ID) {
		l.design = append(l.design, write)
		return nil
	}
	l.read++
	// The provider's notes were about another database.
	if l.read <= l.note.Sent || strings.HasPrefix(found.ID, localPrefix+"terraform-") {
		found.Spool.Close()
		return nil
	}

	l.pending = append(l.pending, write)
	l.pendingBytes += found.Size()
	if len(l.pending) < min(loadBatches*l.client.WriteBatch(), loadDocuments) && l.pendingBytes < loadBytes {
		return nil
	}
	if err := l.startLoad(ctx); err != nil || time.Since(l.notedAt) < checkpointInterval {
		return err
	}
	return l.checkpoint(ctx)
}

func (l *loader) startLoad(ctx context.Context) error {
	load := l.pending
	l.pending = nil
	l.pendingBytes = 0
	if err := l.writer.Start(ctx, load); err != nil {
		return err
	}
	read := l.read
	l.writer.Then(func() { l.note.Sent = max(l.note.Sent, read) })
	return nil
}

// finish sends the rest and then the design documents, and notes that the restore is finished.
func (l *loader) finish(ctx context.Context) (Restored, error) {
	if err := l.startLoad(ctx); err != nil {
		return Restored{}, err
	}
	if err := l.writer.Wait(); err != nil {
		return Restored{}, err
	}
	// Once a validator is there, it could refuse data that a later try sent again.
	if len(l.design) > 0 {
		if err := l.checkpoint(ctx); err != nil {
			return Restored{}, err
		}
	}

	var restored Restored
	for _, design := range l.design {
		if fence.IsOwn(design.ID) || l.isServersOwn(ctx, design.ID) { // another tool's backup may have caught a fence
			continue
		}
		err := l.writer.Write(ctx, []transfer.Write{design})
		if refused, ok := errors.AsType[*cloudant.RefusedError](err); ok && refused.IsLasting() {
			restored.LeftOut = append(restored.LeftOut, refused)
			continue
		}
		if err != nil {
			return Restored{}, err
		}
		if content, err := jsonvalue.Parse(string(design.Body)); err == nil {
			restored.Designs = append(restored.Designs, content)
		}
	}
	l.note.Finished = true
	return restored, l.checkpoint(ctx)
}

// isServersOwn reports whether a design document is the validator that this server has put in _users.
// Another version's would become a conflict of it.
func (l *loader) isServersOwn(ctx context.Context, id string) bool {
	if l.database.Name != cloudant.UsersDatabase || id != "_design/_auth" {
		return false
	}
	stored, _ := l.client.FindDocument(ctx, l.database.Name, id) // in doubt it is restored
	return stored.Exists()
}

// checkpoint records in the database how far the restore has got.
func (l *loader) checkpoint(ctx context.Context) error {
	l.notedAt = time.Now()
	tflog.Info(ctx, fmt.Sprintf("Restored %d documents into %s", l.note.Sent, l.database.Name))
	return writeRestoreNote(ctx, l.client, l.database.Name, l.note)
}

// close waits for what is in flight, and frees the disk.
func (l *loader) close() {
	_ = l.writer.Wait() // another error came first
	for _, unsent := range slices.Concat(l.pending, l.design) {
		unsent.Spool.Close()
	}
}
