package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"

	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/transfer"
)

// fileSum measures the bytes that pass through it.
type fileSum struct {
	hash  hash.Hash
	bytes int64
}

func newFileSum() *fileSum { return &fileSum{hash: sha256.New()} }

func (s *fileSum) Write(p []byte) (int, error) {
	s.bytes += int64(len(p))
	return s.hash.Write(p)
}

func (s *fileSum) String() string { return hex.EncodeToString(s.hash.Sum(nil)) }

// download remembers a failure of the store, which must not pass for a fault of the file.
type download struct {
	io.Reader
	failure error
}

// Read implements io.Reader.
func (d *download) Read(p []byte) (int, error) {
	count, err := d.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		d.failure = err
	}
	return count, err
}

// contents is what a backup turned out to hold.
type contents struct {
	sha256        string
	revisions     int64
	isIncremental bool
}

// scan reads a whole backup. With keepsData, visit must close each revision's spool.
// An error of visit comes back as it is.
func scan(
	ctx context.Context, store Store, at objectstore.Location, keepsData bool, visit func(transfer.Revision) error,
) (contents, error) {
	file, err := store.Open(ctx, at)
	if err != nil {
		return contents{}, err
	}
	defer file.Close()

	var stopped error
	r := reader{parser: parser{keepsData: keepsData}}
	r.visit = func(found transfer.Revision) error {
		stopped = visit(found)
		if stopped == nil {
			stopped = ctx.Err()
		}
		return stopped
	}
	sum := newFileSum()
	source := &download{Reader: file}
	plain, err := store.decrypting(at, io.TeeReader(source, sum))
	if err == nil {
		err = r.read(plain)
	}
	switch {
	case stopped != nil:
		return contents{}, stopped
	case source.failure != nil:
		return contents{}, source.failure
	case err != nil:
		return contents{}, fmt.Errorf("%s: %w", at, err)
	}
	return contents{
		sha256:        sum.String(),
		revisions:     r.documents,
		isIncremental: r.isIncremental,
	}, nil
}

// eachRevision reads a data file through, and shows visit each revision in it.
func eachRevision(
	ctx context.Context, store Store, at objectstore.Location, visit func(id, rev string) error,
) error {
	_, err := scan(ctx, store, at, false, func(found transfer.Revision) error { return visit(found.ID, found.Rev) })
	return err
}

// ReadBack reads the archive whole, compares it with its manifest, and returns the revisions that it holds.
func (a Archive) ReadBack(ctx context.Context, store Store) (*copies.Digest, error) {
	store.Keys = store.Keys.WithOwn()
	digest := &copies.Digest{}
	_, err := a.verify(ctx, store, func(found transfer.Revision) error {
		digest.Add(found.ID, found.Rev)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return digest, nil
}

// verify reads the archive whole as a restore would, and compares it with its manifest.
func (a Archive) verify(ctx context.Context, store Store, visit func(transfer.Revision) error) (contents, error) {
	found, err := scan(ctx, store, a.At, false, visit)
	switch {
	case err != nil:
	case found.sha256 != a.SHA256:
		err = fmt.Errorf("%s is damaged: its SHA-256 checksum is %s, and should be %s", a.At, found.sha256, a.SHA256)
	case found.revisions != a.Counts.Revisions:
		err = fmt.Errorf("%s holds %d revisions, and should hold %d", a.At, found.revisions, a.Counts.Revisions)
	}
	return found, err
}
