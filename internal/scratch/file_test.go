package scratch

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"
)

func TestFileGivesBackWhatWasWrittenAtAnyOffset(t *testing.T) {
	file, err := Create("test")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()

	random := rand.New(rand.NewPCG(1, 2))
	text := bytes.Repeat([]byte("a password "), 1000)
	for at := 0; at < len(text); {
		end := min(at+random.IntN(100), len(text))
		if _, err := file.WriteAt(text[at:end], int64(at)); err != nil {
			t.Fatal(err)
		}
		at = end
	}

	for range 100 {
		start := random.IntN(len(text))
		got, err := io.ReadAll(io.NewSectionReader(file, int64(start), int64(len(text))))
		if err != nil || !bytes.Equal(got, text[start:]) {
			t.Fatalf("from %d: %.40q, %v", start, got, err)
		}
	}
	onDisk, err := io.ReadAll(file.file)
	if err != nil || len(onDisk) != len(text) || bytes.Contains(onDisk, []byte("password")) {
		t.Fatalf("the disk has %.40q, %v", onDisk, err)
	}
}
