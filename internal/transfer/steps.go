package transfer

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

// FitToRequests divides attachments into groups that each fit one request, or have only one.
func FitToRequests(files []Attachment) [][]Attachment {
	var groups [][]Attachment
	for len(files) > 0 {
		count := 1
		for size := files[0].Size(); count < len(files) && size+files[count].Size() <= maxInlineBytes; count++ {
			size += files[count].Size()
		}
		groups = append(groups, files[:count])
		files = files[count:]
	}
	return groups
}

// storeInSteps sends attachments that are too much for one request as they once came: each with the ancestor that added it.
func (w *Writer) storeInSteps(ctx context.Context, large Write) error {
	steps, err := stepsOf(large.Revision)
	if err != nil {
		return err
	}
	if len(steps) < 2 || large.attachmentBytes() <= maxInlineBytes {
		err = w.storeStep(ctx, large, nothingStored)
		if len(steps) < 2 || !cloudant.IsTooLarge(err) {
			return err
		}
	}
	stored := nothingStored
	for _, next := range steps {
		if err := w.storeStep(ctx, Write{Into: large.Into, Revision: next.Revision}, stored); err != nil {
			return err
		}
		stored = next.number
	}
	return nil
}

// storeStep stores a revision. The server already has the attachments that came up to a revision's number.
// Multipart is the last resort: it is slow to answer while a node is down.
func (w *Writer) storeStep(ctx context.Context, large Write, stored int) error {
	var size int64
	for _, file := range large.Attachments {
		if file.RevPos > stored {
			size += file.Size()
		}
	}
	if size <= maxInlineBytes {
		if err := w.put(ctx, large, stored, false); !cloudant.IsTooLarge(err) {
			return err
		}
	}
	return w.put(ctx, large, stored, true)
}

func (w *Writer) put(ctx context.Context, large Write, stored int, isMultipart bool) error {
	request := cloudant.LargeRevision{ID: large.ID, Rev: large.Rev}
	spell := func(file Attachment) AttachmentFields {
		// The digest of a text is that of its compressed form, and the server would hold it against the plain one.
		fields := AttachmentFields{ContentType: file.ContentType, RevPos: file.RevPos}
		switch {
		case file.RevPos <= stored:
			fields.Stub = true
		case isMultipart && file.Size() > 0:
			fields.Follows = true
			fields.Length = new(file.Size())
			request.Files = append(request.Files, file.Data)
		}
		return fields
	}

	var body Spool
	defer body.Close()
	var err error
	request.Body, err = body.Add(func(space *io.OffsetWriter) (int64, error) {
		out := bufio.NewWriterSize(space, spoolMemory)
		if err := errors.Join(large.Write(out, spell), out.Flush()); err != nil {
			return 0, err
		}
		return space.Seek(0, io.SeekCurrent)
	})
	if err != nil {
		return err
	}
	return w.client.PutLargeRevision(ctx, large.Into, request)
}

// step is a revision, or a stand-in for one of its ancestors, with the attachments that it had.
type step struct {
	Revision
	number int
}

// stepsOf returns the ancestors that added attachments, oldest first, and then the revision.
// It returns none if the history is not known.
func stepsOf(leaf Revision) ([]step, error) {
	var parsed Revision
	if err := jsonvalue.DecodeBulk(leaf.Body, &parsed); err != nil {
		return nil, &cloudant.RefusedError{ID: leaf.ID, Code: "doc_validation", Reason: "its _revisions are not valid"}
	}
	past := parsed.History
	if len(past.IDs) == 0 || leaf.Rev == "" {
		return nil, nil
	}

	oldest := past.Start - len(past.IDs) + 1
	var numbers []int
	for _, file := range leaf.Attachments {
		if file.RevPos > past.Start {
			return nil, nil
		}
		numbers = append(numbers, max(file.RevPos, oldest))
	}
	slices.Sort(numbers)

	var steps []step
	for _, number := range slices.Compact(numbers) {
		if number == past.Start {
			break
		}
		ancestor, err := ancestorOf(leaf, cloudant.History{Start: number, IDs: past.IDs[past.Start-number:]})
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{Revision: ancestor, number: number})
	}
	return append(steps, step{Revision: leaf, number: past.Start}), nil
}

// ancestorOf returns a stand-in. An ancestor's own fields are not known, so it has the leaf's, which a validator takes.
func ancestorOf(leaf Revision, past cloudant.History) (Revision, error) {
	fields, err := jsonvalue.WithoutMembers(leaf.Body, "_rev", "_revisions", "_deleted")
	if err != nil {
		return Revision{}, err
	}
	rev := past.Rev()
	cameLater := func(file Attachment) bool { return file.RevPos > past.Start }
	return Revision{
		ID:          leaf.ID,
		Rev:         rev,
		Body:        fmt.Appendf(nil, `{"_rev":%s,"_revisions":%s,%s`, jsonvalue.NewString(rev), past.JSON(), fields[1:]),
		Attachments: slices.DeleteFunc(slices.Clone(leaf.Attachments), cameLater),
	}, nil
}
