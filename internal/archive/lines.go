package archive

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"terraform-provider-cloudant/internal/transfer"
)

// errAttachments restarts an export whose header promised none; couchrestore insists that the header is right.
var errAttachments = errors.New("the database has attachments")

// lines writes documents as the lines of a backup. Several may add to it at once.
type lines struct {
	takesAttachments bool

	mu  sync.Mutex
	out io.Writer
	// pending is the line that is being filled, without its closing bracket.
	pending          []byte
	pendingDocuments int
	revisions        int64
	hasAttachments   bool
}

// add is a transfer.Use.
func (l *lines) add(ctx context.Context, documents []transfer.Document) error {
	for _, document := range documents {
		for _, leaf := range document.Leaves {
			if len(leaf.Attachments) > 0 && !l.takesAttachments {
				return errAttachments
			}
			if err := leaf.WithData(ctx, l.addLeaf); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *lines) addLeaf(leaf transfer.Revision) error {
	// In JSON, a raw line break can only be white space.
	if bytes.IndexByte(leaf.Body, '\n') >= 0 {
		leaf.Body = bytes.ReplaceAll(leaf.Body, []byte("\n"), []byte(" "))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.revisions++
	l.hasAttachments = l.hasAttachments || len(leaf.Attachments) > 0
	if leaf.IsLarge() {
		return l.writeAlone(leaf)
	}

	document, err := leaf.Bytes(forFile)
	if err == nil && (l.pendingDocuments == lineDocuments || len(l.pending)+len(document) > lineBytes) {
		err = l.endLine()
	}
	separator := byte(',')
	if l.pendingDocuments == 0 {
		separator = '['
	}
	l.pending = append(append(l.pending, separator), document...)
	l.pendingDocuments++
	return err
}

// writeAlone streams a revision into a line of its own.
func (l *lines) writeAlone(leaf transfer.Revision) error {
	if _, err := io.WriteString(l.out, "["); err != nil {
		return err
	}
	if err := leaf.Write(l.out, forFile); err != nil {
		return err
	}
	_, err := io.WriteString(l.out, "]\n")
	return err
}

// endLine writes what is pending. Nothing else may add meanwhile.
func (l *lines) endLine() error {
	if l.pendingDocuments == 0 {
		return nil
	}
	_, err := l.out.Write(append(l.pending, "]\n"...))
	l.pending = l.pending[:0]
	l.pendingDocuments = 0
	return err
}
