package main

import (
	"io/fs"
	"os"
	"strings"
	"testing"
)

// A renderer drops the cells that a row has beyond its heading's, and says nothing.
func TestEveryRowOfATableHasItsHeadingsCells(t *testing.T) {
	docs := os.DirFS("../../../docs")
	err := fs.WalkDir(docs, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(docs, name)
		if err != nil {
			return err
		}
		for _, line := range unevenRows(string(text)) {
			t.Errorf("docs/%s:%d has other cells than its table's heading", name, line)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// unevenRows returns the numbers of the lines at fault.
func unevenRows(markdown string) (lines []int) {
	heading := 0
	for i, line := range strings.Split(markdown, "\n") {
		bars := strings.Count(line, "|") - strings.Count(line, `\|`)
		switch {
		case !strings.HasPrefix(line, "|"):
			heading = 0
		case heading == 0:
			heading = bars
		case bars != heading:
			lines = append(lines, i+1)
		}
	}
	return lines
}
