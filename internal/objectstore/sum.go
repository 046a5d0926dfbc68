package objectstore

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
)

// SHA256 reads an object whole, and returns its checksum in hexadecimal.
func SHA256(ctx context.Context, store Store, at Location) (string, error) {
	content, err := store.Open(ctx, at)
	if err != nil {
		return "", err
	}
	defer content.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, content); err != nil {
		return "", fmt.Errorf("cannot read %s: %w", at, err)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
