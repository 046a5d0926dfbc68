package ownership

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// notePath returns where a note on local disk goes, or "" on a machine that has no place for it.
// Notes belong to the working directory, as the state does.
func notePath(kind string, subject []string) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	workingDirectory, err := os.Getwd()
	if err != nil {
		return ""
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q", workingDirectory, subject))
	return filepath.Join(cache, "terraform-provider-cloudant", fmt.Sprintf("%s-%x", kind, key[:16]))
}

// writeNote replaces a note in one step, so that a kill leaves the old one or the new.
func writeNote(path string, content []byte) error {
	if path == "" {
		return os.ErrNotExist
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), "partial-"+filepath.Base(path))
	if err := os.WriteFile(partial, content, 0o600); err != nil {
		return err
	}
	return os.Rename(partial, path)
}
