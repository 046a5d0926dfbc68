package objectstore

import (
	"bytes"
	"crypto/md5" //nolint:gosec // S3 asks for it, against damage in transit
	"encoding/base64"
	"errors"
	"io"
	"net/http"
)

// checksummed adds Content-MD5 to the request that completes an upload in parts. minio-go has no
// option for that, and a bucket with retention refuses the request without it. The header need not be signed.
type checksummed struct{ next http.RoundTripper }

// RoundTrip implements http.RoundTripper.
func (c checksummed) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method != http.MethodPost || !r.URL.Query().Has("uploadId") || r.Body == nil {
		return c.next.RoundTrip(r)
	}
	parts, err := io.ReadAll(r.Body)
	if err := errors.Join(err, r.Body.Close()); err != nil {
		return nil, err
	}
	sum := md5.Sum(parts) //nolint:gosec // as above
	completing := r.Clone(r.Context())
	completing.Header.Set("Content-MD5", base64.StdEncoding.EncodeToString(sum[:]))
	completing.Body = io.NopCloser(bytes.NewReader(parts))
	return c.next.RoundTrip(completing)
}
