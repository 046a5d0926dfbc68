// Package objectstore reads and writes objects in S3 or in a local folder.
package objectstore

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrNotFound says that the store has no such object.
var ErrNotFound = errors.New("no such object")

// ErrColdStorage says that an object exists, and cannot be read until the store has brought it back.
var ErrColdStorage = errors.New("the object is in cold storage, where the bucket's archive rule has moved it")

// Info describes an object.
type Info struct {
	Size int64
	// ETag changes with the content. It is empty for a local file.
	ETag     string
	Modified time.Time
	// Expires is when a rule of the bucket will delete the object, or zero.
	Expires time.Time
}

// Store holds objects.
type Store interface {
	// Put stores all of content or nothing. sizeHint is an upper estimate.
	// It returns when a rule of the bucket will delete the object, or zero.
	Put(ctx context.Context, at Location, content io.Reader, sizeHint int64) (expires time.Time, err error)
	// Open reads an object. A missing one gives ErrNotFound, and an archived one ErrColdStorage.
	// A download that breaks is resumed.
	Open(ctx context.Context, at Location) (io.ReadCloser, error)
	// Stat describes an object without reading it. A missing one gives ErrNotFound.
	Stat(ctx context.Context, at Location) (Info, error)
	// List returns the objects at any depth below a folder, sorted.
	List(ctx context.Context, folder Location) ([]Location, error)
	// Remove deletes an object. It is no error if there is none.
	Remove(ctx context.Context, at Location) error
}

// Open returns the store that holds a location.
func (s Settings) Open(at Location) (Store, error) {
	if at.IsLocal() {
		return disk{}, nil
	}
	return newS3(s)
}
