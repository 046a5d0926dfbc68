package cloudant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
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

// onDocument leaves the slash of a prefix as it is, since the server redirects an escaped one.
func onDocument(method, database, id string) request {
	for _, prefix := range []string{designPrefix, localPrefix} {
		if name, ok := strings.CutPrefix(id, prefix); ok {
			return onDatabase(method, database, prefix, strings.TrimSuffix(prefix, "/"), name)
		}
	}
	return onDatabase(method, database, "document", id)
}

func (c *Client) readDocument(ctx context.Context, r request) (Document, error) {
	var document Document
	err := c.do(ctx, r, func(body []byte) error {
		if err := json.Unmarshal(body, &document); err != nil || document.Rev() != "" {
			return err
		}
		return errors.New("it is not a document")
	})
	if err != nil {
		return Document{}, err
	}
	return document, nil
}

// Document reads a document that is expected to exist, with its attachments inline.
func (c *Client) Document(ctx context.Context, database, id string) (Document, error) {
	r := onDocument(http.MethodGet, database, id)
	r.query = url.Values{"attachments": {"true"}}
	return c.readDocument(ctx, r)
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
	Database, ID string
	// Rev is the revision to replace; it is empty for a new document.
	Rev  string
	Body jsonvalue.Value
	// Secrets maps shell variables to the secrets in Body, for the curl command of an error.
	Secrets map[string]string
	// Private keeps all of Body out of errors.
	Private bool
}

// PutDocument writes a document and returns its revision.
func (c *Client) PutDocument(ctx context.Context, w Write) (string, error) {
	r := onDocument(http.MethodPut, w.Database, w.ID)
	body := w.Body
	if w.Rev != "" {
		body = body.With("_rev", jsonvalue.NewString(w.Rev))
	}
	r.body, r.secrets, r.private = []byte(body.String()), w.Secrets, w.Private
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
func RetryConflicts(ctx context.Context, readAndWrite func() error) error {
	for tries := 1; ; tries++ {
		err := readAndWrite()
		if !IsConflict(err) || tries == conflictTries || Sleep(ctx, firstWait<<tries) != nil {
			return err
		}
	}
}

// DeleteDocument deletes a document if it exists. Its conflicts go too, or one would take its place.
func (c *Client) DeleteDocument(ctx context.Context, database, id string) error {
	return IgnoreNotFound(RetryConflicts(ctx, func() error {
		read := onDocument(http.MethodGet, database, id)
		read.query = url.Values{"conflicts": {"true"}}
		stored, err := c.readDocument(ctx, read)
		if err != nil {
			return err
		}
		for _, rev := range append(stored.Get("_conflicts").Items, stored.Get("_rev")) {
			r := onDocument(http.MethodDelete, database, id)
			r.query = url.Values{"rev": {rev.Text}}
			r.landed = func(ctx context.Context) (bool, error) {
				now, err := c.FindDocument(ctx, database, id)
				return err == nil && !now.Exists(), err
			}
			if _, err := c.write(ctx, r); err != nil {
				return err
			}
		}
		return nil
	}))
}

type documentPage struct {
	TotalRows int64 `json:"total_rows"`
	Rows      []struct {
		ID    string   `json:"id"`
		Error string   `json:"error"`
		Doc   Document `json:"doc"`
	} `json:"rows"`
}

func (c *Client) allDocs(ctx context.Context, database, endpoint string, query url.Values) (documentPage, error) {
	r := onDatabase(http.MethodGet, database, endpoint, endpoint)
	r.query = query
	var page documentPage
	err := c.do(ctx, r, func(body []byte) error {
		page = documentPage{}
		if err := json.Unmarshal(body, &page); err != nil {
			return err
		}
		if page.Rows == nil {
			return errors.New("it has no rows")
		}
		for _, row := range page.Rows {
			if row.Error != "" && row.Error != "not_found" {
				return fmt.Errorf("a row failed with %s", row.Error)
			}
		}
		return nil
	})
	return page, err
}

func (c *Client) documents(ctx context.Context, database, endpoint string, query url.Values) ([]Document, error) {
	query.Set("include_docs", "true")
	page, err := c.allDocs(ctx, database, endpoint, query)
	var documents []Document
	for _, row := range page.Rows {
		if row.Doc.Kind == jsonvalue.Object {
			documents = append(documents, row.Doc)
		}
	}
	return documents, err
}

// AllDocuments reads a whole database, so it suits only small ones such as _replicator.
func (c *Client) AllDocuments(ctx context.Context, database string) ([]Document, error) {
	return c.documents(ctx, database, "_all_docs", url.Values{})
}

// SampleDocuments reads up to limit documents, with their conflicts, from one end of the id range.
func (c *Client) SampleDocuments(ctx context.Context, database string, limit int, fromEnd bool) ([]Document, error) {
	return c.documents(ctx, database, "_all_docs",
		url.Values{"limit": {strconv.Itoa(limit)}, "conflicts": {"true"}, "descending": {strconv.FormatBool(fromEnd)}})
}

// DesignDocuments reads a database's design documents in one request, keyed by
// name. With names, it reads only those; any that does not exist is left out.
func (c *Client) DesignDocuments(ctx context.Context, database string, names ...string) (map[string]Document, error) {
	endpoint, query := "_design_docs", url.Values{}
	if len(names) > 0 {
		ids := make([]string, len(names))
		for i, name := range names {
			ids[i] = designPrefix + name
		}
		endpoint = "_all_docs"
		query.Set("keys", string(encode(ids)))
	}
	documents, err := c.documents(ctx, database, endpoint, query)
	byName := map[string]Document{}
	for _, document := range documents {
		byName[strings.TrimPrefix(document.ID(), designPrefix)] = document
	}
	return byName, err
}

// ReadMark reads one of the provider's notes in a database, or returns nil.
// Notes are _local documents, which no replication, index or archive sees.
func ReadMark[T any](ctx context.Context, c *Client, database, name string) (*T, error) {
	stored, err := c.FindDocument(ctx, database, localPrefix+name)
	if !stored.Exists() {
		return nil, err
	}
	mark, err := jsonvalue.Decode[T](stored.Value)
	return &mark, err
}

// WriteMark writes a note.
func WriteMark[T any](ctx context.Context, c *Client, database, name string, mark T) error {
	_, err := c.OverwriteDocument(ctx, Write{Database: database, ID: localPrefix + name, Body: jsonvalue.From(mark)})
	return err
}

// DeleteMark removes a note.
func (c *Client) DeleteMark(ctx context.Context, database, name string) error {
	return c.DeleteDocument(ctx, database, localPrefix+name)
}
