package archive

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"

	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
)

// digest measures the bytes that pass through it.
type digest struct {
	hash  hash.Hash
	bytes int64
}

func newDigest() *digest { return &digest{hash: sha256.New()} }

func (d *digest) Write(p []byte) (int, error) {
	d.bytes += int64(len(p))
	return d.hash.Write(p)
}

func (d *digest) String() string { return hex.EncodeToString(d.hash.Sum(nil)) }

// scan reads a whole backup, and returns its SHA-256.
func scan(ctx context.Context, store objectstore.Store, at objectstore.Location, each func(line []byte) error) (string, error) {
	r, err := store.Open(ctx, at)
	if err != nil {
		return "", err
	}
	defer r.Close()
	sum := newDigest()
	err = readLines(io.TeeReader(r, sum), func(line []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return each(line)
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", at, err)
	}
	return sum.String(), nil
}

// checkLine returns how many documents a line holds, if a server could take them all.
func checkLine(line []byte) (int64, error) {
	var documents []envelope
	if err := jsonvalue.DecodeBulk(line, &documents); err != nil {
		if json.Valid(line) {
			return 0, errors.New("it is not an array of documents, so this is not a couchbackup file")
		}
		return 0, fmt.Errorf("it is cut short or damaged: %w", err)
	}
	for _, document := range documents {
		if document.ID == "" {
			return 0, errors.New("an entry has no _id, so this is not a couchbackup file")
		}
		for name, attachment := range document.Attachments {
			if attachment["data"] == nil {
				return 0, fmt.Errorf("attachment %q of document %q has no data; make the backup again with --attachments", name, document.ID)
			}
		}
	}
	return int64(len(documents)), nil
}

// measure reads a whole backup as a restore would, and writes nothing.
func measure(ctx context.Context, store objectstore.Store, at objectstore.Location) (sum string, revisions int64, err error) {
	sum, err = scan(ctx, store, at, func(line []byte) error {
		count, err := checkLine(line)
		revisions += count
		return err
	})
	return sum, revisions, err
}

// Verify reads the archive back whole, and compares it with its manifest.
func (a Archive) Verify(ctx context.Context, store objectstore.Store) error {
	sum, revisions, err := measure(ctx, store, a.At)
	switch {
	case err != nil:
		return err
	case sum != a.SHA256:
		return fmt.Errorf("%s is damaged: its SHA-256 checksum is %s, and should be %s", a.At, sum, a.SHA256)
	case revisions != a.Counts.Revisions:
		return fmt.Errorf("%s holds %d revisions, and should hold %d", a.At, revisions, a.Counts.Revisions)
	}
	return nil
}
