package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
)

const (
	// maxResumes is how often in a row a download may break with nothing gained.
	maxResumes = 5
	resumeWait = 200 * time.Millisecond
	// maxSilence ends a connection that sends nothing.
	maxSilence = 2 * time.Minute
)

var errChanged = errors.New("it changed while it was being read")

// download reads an object, and goes on from where it was if the connection breaks.
// A restore reads for hours, and a store cuts a download that is so slow.
type download struct {
	ctx    context.Context
	client minio.Core
	at     Location

	// object is as the first reply described it.
	object minio.ObjectInfo
	offset int64
	body   io.ReadCloser
	hangUp context.CancelFunc
}

// connect asks for what has not been read yet.
func (d *download) connect() error {
	var options minio.GetObjectOptions
	if d.offset > 0 {
		options.Set("Range", fmt.Sprintf("bytes=%d-", d.offset))
	}
	ctx, hangUp := context.WithCancel(d.ctx)
	body, object, header, err := d.client.GetObject(ctx, d.at.Bucket, keyOf(d.at), options)
	if err != nil {
		hangUp()
		return err
	}
	d.body = body
	d.hangUp = hangUp
	if d.offset == 0 {
		d.object = object
		return nil
	}
	return d.checkResumed(object, header)
}

func (d *download) checkResumed(object minio.ObjectInfo, header http.Header) error {
	if object.ETag != d.object.ETag {
		return errChanged
	}
	if !strings.HasPrefix(header.Get("Content-Range"), fmt.Sprintf("bytes %d-", d.offset)) {
		return errors.New("the store does not serve a part of an object")
	}
	return nil
}

// Read implements io.Reader.
func (d *download) Read(p []byte) (int, error) {
	for resumes := 0; ; resumes++ {
		count, err := d.readOnce(p)
		switch {
		case count > 0 || err == nil:
			return count, nil // a body gives its error again
		case d.offset == d.object.Size, errors.Is(err, io.EOF) && d.object.Size < 0:
			return 0, io.EOF
		case resumes == maxResumes || d.ctx.Err() != nil:
			return 0, d.brokeOff(err)
		}

		_ = d.Close() // it is broken already
		select {
		case <-time.After(resumeWait << resumes):
		case <-d.ctx.Done():
		}
		if err := d.connect(); err != nil {
			_ = d.Close() // nothing of it may be read
			return 0, d.brokeOff(err)
		}
	}
}

func (d *download) readOnce(p []byte) (int, error) {
	watchdog := time.AfterFunc(maxSilence, d.hangUp)
	defer watchdog.Stop()
	count, err := d.body.Read(p)
	d.offset += int64(count)
	return count, err
}

// brokeOff does not wrap the cause, which a caller might take for the end of the object or its absence.
func (d *download) brokeOff(cause error) error {
	return fmt.Errorf("the download of %s broke off after %d of %d bytes, and could not be resumed: %s",
		d.at, d.offset, d.object.Size, cause.Error())
}

// Close implements io.Closer.
func (d *download) Close() error {
	defer d.hangUp()
	return d.body.Close()
}
