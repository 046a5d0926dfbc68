// Package objectstore reads and writes objects in S3 or in a local folder.
package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
)

// ErrNotFound says that the store has no such object.
var ErrNotFound = errors.New("no such object")

// Location is an object or a folder. As in the AWS CLI, the path is taken literally, not percent-decoded.
type Location struct {
	// Bucket is empty for a local file.
	Bucket string
	Path   string
}

// ParseLocation reads an s3:// or file:// URL.
func ParseLocation(text string) (Location, error) {
	if rest, ok := strings.CutPrefix(text, "file://"); ok {
		if len(rest) > 1 && rest[1] == ':' { // a Windows drive
			rest = "/" + rest
		}
		if !strings.HasPrefix(rest, "/") {
			return Location{}, fmt.Errorf("%q is a relative path; write file:///an/absolute/path, as in \"file://${abspath(path.root)}/archives\"", text)
		}
		return Location{Path: path.Clean(rest)}, nil
	}
	rest, ok := strings.CutPrefix(text, "s3://")
	bucket, key, _ := strings.Cut(rest, "/")
	if !ok || bucket == "" || strings.ContainsAny(bucket, "@:?# ") {
		return Location{}, errors.New("it is neither s3://bucket/path nor file:///path; the endpoint and keys belong in the provider's object_storage")
	}
	return Location{Bucket: bucket, Path: path.Clean("/" + key)}, nil
}

// IsLocal reports whether the location is on this machine's disk.
func (l Location) IsLocal() bool { return l.Bucket == "" }

// Join returns a location below l.
func (l Location) Join(elements ...string) Location {
	return Location{l.Bucket, path.Join(append([]string{l.Path}, elements...)...)}
}

func (l Location) String() string {
	if l.IsLocal() {
		return "file://" + l.Path
	}
	return "s3://" + l.Bucket + l.Path
}

// Store holds objects.
type Store interface {
	// Put stores all of content or nothing. sizeHint is an upper estimate.
	Put(ctx context.Context, at Location, content io.Reader, sizeHint int64) error
	Open(ctx context.Context, at Location) (io.ReadCloser, error)
	// List returns the objects at any depth below a folder, sorted.
	List(ctx context.Context, folder Location) ([]Location, error)
	Remove(ctx context.Context, at Location) error
}

// Open returns the store that holds a location.
func (s Settings) Open(at Location) (Store, error) {
	if at.IsLocal() {
		return disk{}, nil
	}
	return newS3(s)
}
