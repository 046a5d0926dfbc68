package objectstore

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func newDisk(t *testing.T) (Store, Location) {
	t.Helper()
	root, err := ParseLocation("file://" + filepath.ToSlash(t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	store, err := Settings{}.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	return store, root
}

func put(t *testing.T, store Store, at Location, content string) {
	t.Helper()
	if _, err := store.Put(t.Context(), at, strings.NewReader(content), 0); err != nil {
		t.Fatal(err)
	}
}

func expectContent(t *testing.T, store Store, at Location, want string) {
	t.Helper()
	body, err := store.Open(t.Context(), at)
	if err != nil {
		t.Fatal(err)
	}
	defer body.Close()
	got, err := io.ReadAll(body)
	if err != nil || string(got) != want {
		t.Errorf("%s holds %q (%v), want %q", at, got, err, want)
	}
}

func expectList(t *testing.T, store Store, folder Location, want ...Location) {
	t.Helper()
	got, err := store.List(t.Context(), folder)
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s lists %v (%v), want %v", folder, got, err, want)
	}
}

func TestDiskStoresReadsAndRemoves(t *testing.T) {
	store, root := newDisk(t)
	at := root.Join("new", "folder", "a%2Fb")
	put(t, store, at, "content")
	expectContent(t, store, at, "content")

	if err := store.Remove(t.Context(), at); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Open(t.Context(), at); !errors.Is(err, ErrNotFound) {
		t.Errorf("a removed object gives %v", err)
	}
}

func TestDiskListsFilesAtAnyDepth(t *testing.T) {
	store, root := newDisk(t)
	for _, name := range []string{"orders/z", "orders/2024/a", "orders_old/b"} {
		put(t, store, root.Join(name), "")
	}
	expectList(t, store, root.Join("orders"), root.Join("orders/2024/a"), root.Join("orders/z"))
	expectList(t, store, root.Join("missing"))
}

func TestAFailedPutLeavesNothingAndHarmsNothing(t *testing.T) {
	store, root := newDisk(t)
	kept := root.Join("kept")
	put(t, store, kept, "whole")

	broken := errors.New("the source broke")
	for _, at := range []Location{kept, root.Join("new")} {
		content := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(broken))
		if _, err := store.Put(t.Context(), at, content, 0); !errors.Is(err, broken) {
			t.Errorf("writing %s gives %v", at, err)
		}
	}
	expectList(t, store, root, kept)
	expectContent(t, store, kept, "whole")
}
