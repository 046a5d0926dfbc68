package archive

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// fetch reads every leaf of some documents, and writes them.
func (e *exporter) fetch(ctx context.Context, ids []string) error {
	for len(ids) > 0 {
		part := ids[:min(len(ids), max(e.bodies.size(), 1), batchDocuments)]
		leaves, err := e.readLeaves(ctx, part)
		isTooLarge := errors.Is(err, cloudant.ErrReplyTooLarge)
		switch {
		case isTooLarge && len(part) > 1:
			e.bodies.shrink(len(part))
			continue
		case isTooLarge:
			return fmt.Errorf("document %q takes more than %d bytes with its conflicts and without its attachments, "+
				"which is the limit; delete its conflicting revisions, or split it", part[0], MaxLineBytes)
		case err != nil:
			return fmt.Errorf("cannot read document %q or those after it: %w", part[0], err)
		}
		if err := e.writeLeaves(ctx, leaves); err != nil {
			return err
		}
		e.bodies.grow()
		ids = ids[len(part):]
	}
	return nil
}

// readLeaves reads documents with their attachments if all fits one reply, and otherwise with stubs.
func (e *exporter) readLeaves(ctx context.Context, ids []string) ([]json.RawMessage, error) {
	triesInline := e.work.attachments && e.bodies.size() > 0
	if triesInline {
		leaves, err := e.client.Revisions(ctx, e.database, ids, maxReplyBytes)
		if !errors.Is(err, cloudant.ErrReplyTooLarge) {
			return leaves, err
		}
	}

	limit := int64(maxReplyBytes)
	if len(ids) == 1 {
		limit = MaxLineBytes
	}
	leaves, err := e.client.RevisionsWithStubs(ctx, e.database, ids, limit)
	// A few large attachments say nothing of the next documents, but many small ones do.
	plain := slices.DeleteFunc(slices.Clone(leaves), func(leaf json.RawMessage) bool { return mayHaveAttachments(leaf) })
	if triesInline && 2*len(plain) < len(leaves) {
		e.bodies.shrink(len(ids))
	}
	return leaves, err
}

func (e *exporter) writeLeaves(ctx context.Context, leaves []json.RawMessage) error {
	for _, leaf := range leaves {
		var err error
		if mayHaveAttachments(leaf) {
			err = e.writeWithAttachments(ctx, leaf)
		} else {
			err = e.write([][]byte{leaf})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) writeWithAttachments(ctx context.Context, leaf []byte) error {
	found, err := parseRevision(leaf)
	if err != nil {
		return fmt.Errorf("cannot read the server's document %q: %w", found.id, err)
	}
	if found.spool == nil {
		found.spool = &spool{}
	}
	defer found.spool.close()
	if len(found.attachments) > 0 {
		if !e.work.attachments {
			return errAttachments
		}
		e.metAttachments.Store(true)
	}
	for i := range found.attachments {
		if err := e.download(ctx, found, &found.attachments[i]); err != nil {
			return err
		}
	}

	if found.spool.isOnDisk() {
		return e.writeAlone(found)
	}
	document, err := found.bytes(forFile)
	if err != nil {
		return err
	}
	return e.write([][]byte{document})
}

// download gives an attachment its data, if it is a stub.
func (e *exporter) download(ctx context.Context, owner revision, file *attachment) (err error) {
	if file.hasData {
		return nil
	}
	stub := cloudant.Stub{
		ID:   owner.id,
		Rev:  owner.rev,
		Name: file.name,
	}
	if file.Length != nil {
		stub.Length = *file.Length
	}
	file.data, err = owner.spool.add(func(out *io.OffsetWriter) (int64, error) {
		return e.client.ReadAttachment(ctx, e.database, stub, out)
	})
	if err != nil {
		return fmt.Errorf("cannot read attachment %q of document %q: %w", file.name, owner.id, err)
	}
	return nil
}

// writeAlone streams a revision into a line of its own.
func (e *exporter) writeAlone(found revision) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.counts.Revisions++
	if _, err := io.WriteString(e.out, "["); err != nil {
		return err
	}
	if err := found.writeTo(e.out, forFile); err != nil {
		return err
	}
	_, err := io.WriteString(e.out, "]\n")
	return err
}
