package archive

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
)

// RefusedError says that the server refuses a document for what it holds, so that no repeat can help.
type RefusedError struct {
	ID    string
	cause error
}

// Reason returns the server's own words, on one line.
func (e *RefusedError) Reason() string {
	if refusal, ok := errors.AsType[*cloudant.RefusalError](e.cause); ok {
		return fmt.Sprintf("%s: %.200q", refusal.Verdict.Error, refusal.Verdict.Reason)
	}
	if failure, ok := errors.AsType[*cloudant.Error](e.cause); ok {
		return fmt.Sprintf("HTTP %d %s: %.200q", failure.Status, failure.Code, failure.Reason)
	}
	return e.cause.Error()
}

func (e *RefusedError) Error() string {
	return fmt.Sprintf("the server refuses document %q, with %s", e.ID, e.Reason())
}

func (e *RefusedError) Unwrap() error { return e.cause }

// blame makes a RefusedError of a failure that a document's content caused.
func blame(id string, err error) error {
	if cloudant.IsBadContent(err) {
		return &RefusedError{ID: id, cause: err}
	}
	return err
}

// sender stores revisions in requests of a size that the server takes.
type sender struct {
	client   *cloudant.Client
	database cloudant.Database
}

func (s sender) sendOne(ctx context.Context, found revision) error {
	if found.spool.isOnDisk() {
		return s.sendApart(ctx, found)
	}
	document, err := found.bytes(forServer)
	if err != nil {
		return err
	}
	return s.sendBatch(ctx, [][]byte{document}, found.rev != "")
}

// sendBatch halves a batch that is refused whole, which gets under a cap on requests or finds the document at fault.
func (s sender) sendBatch(ctx context.Context, documents [][]byte, keepRevisions bool) error {
	err := s.client.PutRevisions(ctx, s.database.Name, documents, keepRevisions)
	if !cloudant.IsBadContent(err) {
		return err
	}
	if refusal, ok := errors.AsType[*cloudant.RefusalError](err); ok {
		return blame(refusal.Verdict.ID, err)
	}
	if len(documents) == 1 {
		found, _ := parseRevision(documents[0]) // it was parsed before
		return blame(found.id, err)
	}
	for half := range slices.Chunk(documents, (len(documents)+1)/2) {
		if err := s.sendBatch(ctx, half, keepRevisions); err != nil {
			return err
		}
	}
	return nil
}
