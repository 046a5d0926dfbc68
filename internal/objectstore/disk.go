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
)

type disk struct{}

func fileOf(at Location) string {
	if runtime.GOOS == "windows" {
		return filepath.FromSlash(strings.TrimPrefix(at.Path, "/"))
	}
	return at.Path
}

// Put syncs the file and its folder, since the database may be deleted next.
func (disk) Put(_ context.Context, at Location, content io.Reader, _ int64) error {
	name := fileOf(at)
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(name), ".partial-")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, content)
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), name); err != nil || runtime.GOOS == "windows" {
		return err
	}
	folder, err := os.Open(filepath.Dir(name))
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

func (disk) List(_ context.Context, folder Location) ([]Location, error) {
	var found []Location
	err := fs.WalkDir(os.DirFS(fileOf(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			found = append(found, folder.Join(name))
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list %s: %w", folder, err)
	}
	return found, nil
}

func (disk) Remove(_ context.Context, at Location) error { return os.Remove(fileOf(at)) }
