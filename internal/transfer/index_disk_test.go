package transfer

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

func TestIndexKeepsNoIDReadableOnDisk(t *testing.T) {
	const id = "patient:9f4c-Wq7xZk"
	table, err := NewTable[int]()
	if err != nil {
		t.Fatal(err)
	}
	defer table.Close()
	if err := table.Put(id, 7); err != nil {
		t.Fatal(err)
	}
	if err := table.store.Flush(); err != nil {
		t.Fatal(err)
	}

	if got, err := table.Get(id); err != nil || got == nil || *got != 7 {
		t.Fatalf("got %v, %v", got, err)
	}
	if tables, _ := filepath.Glob(filepath.Join(table.folder, "*.sst")); len(tables) == 0 {
		t.Fatal("nothing reached the disk")
	}
	files, _ := filepath.Glob(filepath.Join(table.folder, "*"))
	for _, name := range files {
		if content, _ := os.ReadFile(name); bytes.Contains(content, []byte(id)) {
			t.Errorf("%s shows the id", name)
		}
	}
}
