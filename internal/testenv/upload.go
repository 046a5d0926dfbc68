package testenv

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	uploadBytes = 256 << 10
	// replyTimeout ends the wait for a node that was killed during an upload.
	replyTimeout = 20 * time.Second
	// growthTimeout ends the wait for files whose growth a compaction hides. Validation is long over by then.
	growthTimeout = 10 * time.Second
)

// Upload is a write that has passed validation, and lands only once its body is complete. No fence stops it.
type Upload struct {
	// ID is the document's.
	ID string

	rest  *io.PipeWriter
	reply chan string
}

// BeginUpload sends most of an attachment, and returns once the server is storing that.
// rev is the revision to attach it to, or "" for a new document.
func (c *CouchDB) BeginUpload(ctx context.Context, database, id, rev string) (*Upload, error) {
	before, err := c.fileBytes(ctx, database)
	if err != nil {
		return nil, err
	}

	body, rest := io.Pipe()
	address := c.URL + "/" + database + "/" + url.PathEscape(id) + "/file.bin"
	if rev != "" {
		address += "?rev=" + rev
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPut, address, body)
	if err != nil {
		return nil, err
	}
	r.ContentLength = uploadBytes + 1
	r.Header.Set("Content-Type", "application/octet-stream")
	r.SetBasicAuth(c.Username, c.Password)
	upload := &Upload{ID: id, rest: rest, reply: make(chan string, 1)}
	go func() { upload.reply <- revisionFrom(r) }()

	if _, err := rest.Write(make([]byte, uploadBytes)); err != nil {
		return nil, err
	}
	sentAt := time.Now()
	return upload, waitUntil(func() error {
		now, err := c.fileBytes(ctx, database)
		isWaiting := len(upload.reply) == 0 && time.Since(sentAt) < growthTimeout
		if err == nil && isWaiting && now < before+uploadBytes/2 {
			return fmt.Errorf("%s has not begun to store %s", database, id)
		}
		return err
	}, ctx.Done())
}

// Finish sends the last byte, and returns the revision that was acknowledged, or "".
func (u *Upload) Finish() string {
	_, _ = u.rest.Write([]byte{0}) // the server may have hung up
	_ = u.rest.Close()
	select {
	case rev := <-u.reply:
		return rev
	case <-time.After(replyTimeout):
		return ""
	}
}

func revisionFrom(r *http.Request) string {
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	var stored struct{ Rev string }
	if response.StatusCode >= http.StatusMultipleChoices || json.NewDecoder(response.Body).Decode(&stored) != nil {
		return ""
	}
	return stored.Rev
}

func (c *CouchDB) fileBytes(ctx context.Context, database string) (int64, error) {
	var info struct{ Sizes struct{ File int64 } }
	err := c.Do(ctx, "GET /"+database, nil, &info)
	return info.Sizes.File, err
}
