package cloudant

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// maxListingBytes bounds a listing that only saves requests.
const maxListingBytes = 4 << 20

// DesignListing is a database's design documents, as one copy of each shard has them.
type DesignListing struct {
	// Documents are keyed by name. Their attachments are stubs.
	Documents map[string]Document
	// UpdateSeq says how far the copies that answered had got. It is empty if the server does not say.
	UpdateSeq string
}

// ListDesigns reads all of a database's design documents. It fails with ErrTooMuchAtOnce if they are many or large.
func (c *Client) ListDesigns(ctx context.Context, database string) (DesignListing, error) {
	r := onDatabase(http.MethodGet, database, "_design_docs", "_design_docs")
	r.query = url.Values{"include_docs": {"true"}, "update_seq": {"true"}}
	r.maxReply = maxListingBytes
	r.mayBeAbsent = true
	page, err := callChecked(ctx, c, r, documentPage.check)
	return DesignListing{Documents: byName(page.documents()), UpdateSeq: page.UpdateSeq.Text}, err
}

// DesignDocuments reads a database's design documents in one request, keyed by name. With names, it reads
// only those, and from a majority of a cluster's copies; any that does not exist is left out.
// One that has attachments takes a request more, for their data.
func (c *Client) DesignDocuments(
	ctx context.Context, database string, names ...string,
) (map[string]Document, error) {
	endpoint := "_design_docs"
	query := url.Values{}
	if len(names) > 0 {
		ids := make([]string, len(names))
		for i, name := range names {
			ids[i] = designPrefix + name
		}
		endpoint = "_all_docs"
		query.Set("keys", string(encode(ids)))
	}
	documents, err := readSettled(ctx, c, func() ([]Document, error) {
		return c.documents(ctx, database, endpoint, query)
	})
	if err != nil {
		return nil, err
	}

	// A stub cannot be compared with a configuration: the digest of a text is that of its gzipped bytes.
	for i, document := range documents {
		if !document.hasFewAttachments() {
			continue
		}
		if documents[i], err = c.Document(ctx, database, document.ID()); err != nil {
			return nil, err
		}
	}
	return byName(documents), nil
}

func byName(designs []Document) map[string]Document {
	named := map[string]Document{}
	for _, document := range designs {
		named[strings.TrimPrefix(document.ID(), designPrefix)] = document
	}
	return named
}

// HasAttachments reports whether the document has any.
func (d Document) HasAttachments() bool { return len(d.Get("_attachments").Members) > 0 }

// hasFewAttachments reports whether the document has attachments, and they are small enough to read.
func (d Document) hasFewAttachments() bool {
	var total int64
	for _, stub := range d.Get("_attachments").Members {
		length, _ := jsonvalue.Decode[int64](stub.Value.Get("length")) // one without a length counts for nothing
		total += length
	}
	return d.HasAttachments() && total <= designdoc.MaxInlineAttachmentBytes
}

// ReadBack returns what the server made of a write, whose revision is rev. Once it has stored
// a body as it was sent, it is not asked about that body again, in any database.
func (c *Client) ReadBack(ctx context.Context, w Write, rev string) (jsonvalue.Value, error) {
	stored := w.Body
	key := fmt.Sprintf("read back %t %x", w.Rev == "", sha256.Sum256([]byte(w.Body.String())))
	err := c.catalog.passOnce(ctx, key, func() (bool, error) {
		found, err := c.FindDocument(ctx, w.Database, w.ID)
		// Another revision is someone else's, whose fields are not the server's.
		if err != nil || found.Rev() != rev {
			return false, err
		}
		isAsSent := len(designdoc.New(found.Value).Beyond(designdoc.New(w.Body))) == 0
		if !isAsSent {
			stored = found.Value
		}
		return isAsSent, nil
	})
	return stored, err
}
