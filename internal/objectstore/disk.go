package objectstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// disk is the store of file:// locations.
type disk struct{}

func fileOf(at Location) string {
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(at.Path, "/"))
	}
	return at.Path
}

func (disk) Put(_ context.Context, at Location, content io.Reader, _ int64) (time.Time, error) {
	return time.Time{}, writeFile(fileOf(at), content)
}

// writeFile writes a temporary file and renames it. It syncs the file and its folder,
// since the database may be deleted next.
func writeFile(name string, content io.Reader) error {
	folder := filepath.Dir(name)
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	partial, err := os.CreateTemp(folder, ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, content)
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), name); err != nil {
		return err
	}
	return syncFolder(folder)
}

// syncFolder makes a rename durable. Windows cannot sync a folder.
func syncFolder(name string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(name) //nolint:gosec // the user names the folder
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func (disk) Open(_ context.Context, at Location) (io.ReadCloser, error) {
	file, err := os.Open(fileOf(at))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", at, ErrNotFound)
	}
	return file, err
}

func (disk) Stat(_ context.Context, at Location) (Info, error) {
	file, err := os.Stat(fileOf(at))
	if errors.Is(err, fs.ErrNotExist) {
		return Info{}, fmt.Errorf("%s: %w", at, ErrNotFound)
	}
	if err != nil {
		return Info{}, err
	}
	return Info{Size: file.Size(), Modified: file.ModTime()}, nil
}

func (disk) List(_ context.Context, folder Location) ([]Location, error) {
	var found []Location
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found = append(found, folder.Join(name))
		}
		return err
	}
	err := fs.WalkDir(os.DirFS(fileOf(folder)), ".", collect)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list %s: %w", folder, err)
	}
	return found, nil
}

func (disk) Remove(_ context.Context, at Location) error {
	err := os.Remove(fileOf(at))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
