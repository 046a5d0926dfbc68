package archive

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	// maxInlineBytes of attachments are sure to fit one request to Cloudant as base64.
	maxInlineBytes = 7_000_000
	// nothingStored comes before every revision's number.
	nothingStored = -1
)

// sendApart stores a revision with large attachments. If they are too much for one
// request, they go as they once came: each with the ancestor that added it.
func (s sender) sendApart(ctx context.Context, found revision) error {
	steps, err := stepsOf(found)
	if err != nil {
		return err
	}
	if len(steps) < 2 || found.spool.size <= maxInlineBytes {
		err = s.sendStep(ctx, found, nothingStored)
		if len(steps) < 2 || !cloudant.IsTooLarge(err) {
			return blame(found.id, err)
		}
	}
	stored := nothingStored
	for _, next := range steps {
		if err := s.sendStep(ctx, next.revision, stored); err != nil {
			return blame(found.id, err)
		}
		stored = next.number
	}
	return nil
}

// sendStep stores a revision. The server already has the attachments that came up to a revision's number.
// Multipart is the last resort: it is slow to answer while a node is down.
func (s sender) sendStep(ctx context.Context, found revision, stored int) error {
	var size int64
	for _, file := range found.attachments {
		if file.RevPos > stored {
			size += file.data.Size()
		}
	}
	if size <= maxInlineBytes {
		if err := s.put(ctx, found, stored, false); !cloudant.IsTooLarge(err) {
			return err
		}
	}
	return s.put(ctx, found, stored, true)
}

func (s sender) put(ctx context.Context, found revision, stored int, isMultipart bool) error {
	request := cloudant.LargeRevision{ID: found.id, Rev: found.rev}
	spell := func(file attachment) attachmentFields {
		// The digest of a text is that of its compressed form, and the server would hold it against the plain one.
		fields := attachmentFields{ContentType: file.ContentType, RevPos: file.RevPos}
		switch {
		case file.RevPos <= stored:
			fields.Stub = true
		case isMultipart && file.data.Size() > 0:
			fields.Follows = true
			fields.Length = new(file.data.Size())
			request.Files = append(request.Files, file.data)
		}
		return fields
	}

	var body spool
	defer body.close()
	var err error
	request.Body, err = body.add(func(space *io.OffsetWriter) (int64, error) {
		out := bufio.NewWriterSize(space, readSize)
		if err := errors.Join(found.writeTo(out, spell), out.Flush()); err != nil {
			return 0, err
		}
		return space.Seek(0, io.SeekCurrent)
	})
	if err != nil {
		return err
	}
	return s.client.PutLargeRevision(ctx, s.database, request)
}

// step is a revision, or a stand-in for one of its ancestors, with the attachments that it had.
type step struct {
	revision
	number int
}

// history is a revision's _revisions: its own hash and its ancestors', newest first.
type history struct {
	Start int      `json:"start"`
	IDs   []string `json:"ids"`
}

// stepsOf returns the ancestors that added attachments, oldest first, and then the revision.
// It returns none if the history is not known.
func stepsOf(found revision) ([]step, error) {
	var document struct {
		History history `json:"_revisions"`
	}
	if err := jsonvalue.DecodeBulk(found.body, &document); err != nil {
		return nil, &RefusedError{ID: found.id, cause: errors.New("_revisions that are not valid")}
	}
	past := document.History
	if len(past.IDs) == 0 || found.rev == "" {
		return nil, nil
	}

	oldest := past.Start - len(past.IDs) + 1
	numbers := []int{past.Start}
	for _, file := range found.attachments {
		if file.RevPos > past.Start {
			return nil, nil
		}
		numbers = append(numbers, max(file.RevPos, oldest))
	}
	slices.Sort(numbers)

	var steps []step
	for _, number := range slices.Compact(numbers) {
		next := step{revision: found, number: number}
		if number < past.Start {
			next.revision = ancestorOf(found, history{Start: number, IDs: past.IDs[past.Start-number:]})
		}
		steps = append(steps, next)
	}
	return steps, nil
}

// ancestorOf returns a stand-in with no fields. Only a leaf's are in a backup, and the server drops an ancestor's.
func ancestorOf(leaf revision, past history) revision {
	rev := fmt.Sprintf("%d-%s", past.Start, past.IDs[0])
	body := jsonvalue.NewObject().
		With("_id", jsonvalue.NewString(leaf.id)).
		With("_rev", jsonvalue.NewString(rev)).
		With("_revisions", jsonvalue.From(past))
	cameLater := func(file attachment) bool { return file.RevPos > past.Start }
	return revision{
		id:          leaf.id,
		rev:         rev,
		body:        []byte(body.String()),
		attachments: slices.DeleteFunc(slices.Clone(leaf.attachments), cameLater),
	}
}
