package cloudant

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	// slowestTransfer, in bytes a second, sets how long an attempt with attachments may take.
	slowestTransfer = 100 << 10
	watchInterval   = 3 * time.Second
)

func transferTimeout(size int64) time.Duration {
	return defaultTimeout + time.Duration(size/slowestTransfer)*time.Second
}

// Stub says where an attachment is, and how long.
type Stub struct {
	ID     string
	Rev    string
	Name   string
	Length int64
}

// ReadAttachment copies an attachment to the start of a file, and returns its size.
func (c *Client) ReadAttachment(ctx context.Context, database Database, stub Stub, into io.WriterAt) (int64, error) {
	r := onDocument(http.MethodGet, database.Name, stub.ID)
	r.path += pathOf(stub.Name)
	r.query = quorum("r", database.Cluster.Copies)
	r.query.Set("rev", stub.Rev)
	r.timeout = transferTimeout(stub.Length)

	var size int64
	r.download = func(response *http.Response) (err error) {
		size, err = io.Copy(io.NewOffsetWriter(into, 0), response.Body)
		// The server does not know the true length of what came to it compressed. There, gzip checks it.
		if err == nil && size != stub.Length && !response.Uncompressed {
			return fmt.Errorf("the reply has %d bytes, and the attachment has %d", size, stub.Length)
		}
		return err
	}
	err := c.do(ctx, r, func([]byte) error { return nil })
	return size, err
}

// LargeRevision is a revision that is too large for memory.
type LargeRevision struct {
	ID string
	// Rev is kept. Without one, a document that exists is left as it is.
	Rev string
	// Body marks each attachment that is in Files, in the same order, with "follows".
	Body *io.SectionReader
	// Files go beside the body as they are, which takes a quarter less than base64. None may be empty.
	Files []*io.SectionReader
}

// PutLargeRevision stores a revision, and waits for every copy that is up, since the next may build on it.
// It is safe to repeat.
func (c *Client) PutLargeRevision(ctx context.Context, database Database, revision LargeRevision) error {
	r := onDocument(http.MethodPut, database.Name, revision.ID)
	r.query = quorum("w", database.Cluster.Copies)
	if revision.Rev != "" {
		r.query.Set("new_edits", "false")
	}
	r.private = true
	r.upload = revision.upload()
	r.timeout = transferTimeout(r.upload.size)
	if err := c.documentLimits.writes.Wait(ctx); err != nil {
		return err
	}

	if len(revision.Files) > 0 && revision.Rev != "" {
		return c.writeWatching(ctx, r, revision)
	}
	_, err := c.write(ctx, r)
	if IsConflict(err) && revision.Rev == "" {
		return nil
	}
	return err
}

// writeWatching sends a multipart request, and looks for the revision meanwhile. The server withholds
// its answer for five minutes if a copy leaves the files unread: one that is down, or that has them.
func (c *Client) writeWatching(ctx context.Context, r request, revision LargeRevision) error {
	isStored := func(ctx context.Context) (bool, error) {
		return c.hasRevision(ctx, r.database, revision.ID, revision.Rev)
	}
	if stored, err := isStored(ctx); stored || err != nil {
		return err
	}

	r.landed = isStored
	writeCtx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	answered := make(chan error, 1)
	go func() {
		_, err := c.write(writeCtx, r)
		answered <- err
	}()
	// After the first copy has it, the others get one more interval.
	for stored := false; ; {
		select {
		case err := <-answered:
			return err
		case <-time.After(watchInterval):
		}
		if stored {
			hangUp()
			<-answered
			return nil
		}
		stored, _ = isStored(ctx) // the write's own answer decides
	}
}

// hasRevision reports whether a revision is in a document's history.
func (c *Client) hasRevision(ctx context.Context, database, id, rev string) (bool, error) {
	lacking, err := c.Lacking(ctx, database, map[string][]string{id: {rev}})
	return err == nil && len(lacking) == 0, err
}

// upload frames a multipart body by hand, since the server must be told the length ahead.
func (l LargeRevision) upload() *upload {
	if len(l.Files) == 0 {
		return uploadOf("application/json", l.Body)
	}
	text := func(text string) *io.SectionReader {
		return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	}
	boundary := rand.Text()
	pieces := []*io.SectionReader{text("--" + boundary + "\r\nContent-Type: application/json\r\n\r\n"), l.Body}
	for _, file := range l.Files {
		pieces = append(pieces, text("\r\n--"+boundary+"\r\n\r\n"), file)
	}
	pieces = append(pieces, text("\r\n--"+boundary+"--"))
	return uploadOf(`multipart/related; boundary="`+boundary+`"`, pieces...)
}

func uploadOf(contentType string, pieces ...*io.SectionReader) *upload {
	body := &upload{contentType: contentType}
	for _, piece := range pieces {
		body.size += piece.Size()
	}
	body.open = func() io.Reader {
		var afresh []io.Reader
		for _, piece := range pieces {
			afresh = append(afresh, io.NewSectionReader(piece, 0, piece.Size()))
		}
		return io.MultiReader(afresh...)
	}
	return body
}
