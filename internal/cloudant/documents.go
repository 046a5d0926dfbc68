package cloudant

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/wait"
)

const (
	designPrefix = "_design/"
	localPrefix  = "_local/"
	// conflictTries bounds how often a document is read again after someone else wrote it.
	conflictTries = 5
)

// Document is a stored document, with its _id and _rev. The zero Document does not exist.
type Document struct{ jsonvalue.Value }

// ID returns the document's id.
func (d Document) ID() string { return d.Get("_id").Text }

// Rev returns the document's revision.
func (d Document) Rev() string { return d.Get("_rev").Text }

// Content returns the document without its id and revision.
func (d Document) Content() jsonvalue.Value { return d.Without("_id", "_rev") }

// onDocument starts a request to a document. It leaves the slash of
// _design/ and _local/ as it is, since the server redirects an escaped one.
func onDocument(method, database, id string) request {
	for _, prefix := range []string{designPrefix, localPrefix} {
		if name, ok := strings.CutPrefix(id, prefix); ok {
			return onDatabase(method, database, prefix, strings.TrimSuffix(prefix, "/"), name)
		}
	}
	return onDatabase(method, database, "document", id)
}

func (c *Client) readDocument(ctx context.Context, r request) (Document, error) {
	return callChecked(ctx, c, r, func(document Document) error {
		if document.Rev() == "" {
			return errors.New("it is not a document")
		}
		return nil
	})
}

// Document reads a document that is expected to exist, with its attachments inline.
func (c *Client) Document(ctx context.Context, database, id string) (Document, error) {
	r := onDocument(http.MethodGet, database, id)
	r.query = url.Values{"attachments": {"true"}}
	return readSettled(ctx, c, func() (Document, error) { return c.readDocument(ctx, r) })
}

// FindDocument reads a document that may well not exist, and then returns the zero Document.
func (c *Client) FindDocument(ctx context.Context, database, id string) (Document, error) {
	r := onDocument(http.MethodGet, database, id)
	r.mayBeAbsent = true
	document, err := c.readDocument(ctx, r)
	return document, IgnoreNotFound(err)
}

// Write is a new revision of a document.
type Write struct {
	Database string
	ID       string
	// Rev is the revision to replace; it is empty for a new document.
	Rev  string
	Body jsonvalue.Value
	// Secrets maps shell variables to the secrets in Body, for the curl command of an error.
	Secrets map[string]string
	// Private keeps all of Body out of errors.
	Private bool
	// Copies, if above one, is how many copies to wait for in place of a majority.
	Copies int
}

// PutDocument writes a document and returns its revision.
// If the reply is lost, finding the same content stored counts as success.
func (c *Client) PutDocument(ctx context.Context, w Write) (string, error) {
	r := onDocument(http.MethodPut, w.Database, w.ID)
	body := w.Body
	if w.Rev != "" {
		body = body.With("_rev", jsonvalue.NewString(w.Rev))
	}
	r.query = quorum("w", w.Copies)
	r.body = []byte(body.String())
	r.secrets = w.Secrets
	r.private = w.Private

	var landedRev string
	r.landed = func(ctx context.Context) (bool, error) {
		stored, err := c.FindDocument(ctx, w.Database, w.ID)
		if stored.Exists() && jsonvalue.Equal(stored.Content(), w.Body) {
			landedRev = stored.Rev()
		}
		return landedRev != "", err
	}
	rev, err := c.write(ctx, r)
	if landedRev != "" {
		return landedRev, nil
	}
	return rev, err
}

// OverwriteDocument writes a document whatever its revision is now.
func (c *Client) OverwriteDocument(ctx context.Context, w Write) (rev string, err error) {
	err = RetryConflicts(ctx, func() error {
		stored, err := c.FindDocument(ctx, w.Database, w.ID)
		if err != nil {
			return err
		}
		w.Rev = stored.Rev()
		rev, err = c.PutDocument(ctx, w)
		return err
	})
	return rev, err
}

// RetryConflicts repeats a read and a write while another write comes between them.
func RetryConflicts(ctx context.Context, readAndWrite func() error) (err error) {
	// If the context ends in a pause, the conflict is the error.
	_ = wait.Until(ctx, wait.Doubling(2*firstWait, firstWait<<conflictTries), func(try int) (bool, error) {
		err = readAndWrite()
		return !IsConflict(err) || try == conflictTries, nil
	})
	return err
}

// DeleteDocument deletes a document if it exists.
// Its conflicts go too, or one would take its place.
func (c *Client) DeleteDocument(ctx context.Context, database, id string) error {
	err := RetryConflicts(ctx, func() error {
		r := onDocument(http.MethodGet, database, id)
		r.query = url.Values{"conflicts": {"true"}}
		stored, err := c.readDocument(ctx, r)
		if err != nil {
			return err
		}
		for _, rev := range append(stored.Get("_conflicts").Items, stored.Get("_rev")) {
			if err := c.deleteRevision(ctx, database, id, rev.Text); err != nil {
				return err
			}
		}
		return nil
	})
	return IgnoreNotFound(err)
}

// deleteRevision deletes one leaf of a document.
// If the reply is lost, finding the whole document gone counts as success.
func (c *Client) deleteRevision(ctx context.Context, database, id, rev string) error {
	r := onDocument(http.MethodDelete, database, id)
	r.query = url.Values{"rev": {rev}}
	r.landed = func(ctx context.Context) (bool, error) {
		stored, err := c.FindDocument(ctx, database, id)
		if err != nil {
			return false, err
		}
		return !stored.Exists(), nil
	}
	_, err := c.write(ctx, r)
	return err
}
