package cloudant

import "testing"

func TestASampleHasFewerDocumentsIfTheyAreLarge(t *testing.T) {
	for bytes, want := range map[int64]int{1000: 100, 1e9: 4, 1e11: 2} {
		if got := affordable(Database{Documents: 1000, Sizes: Sizes{External: bytes}}, 100); got != want {
			t.Errorf("%d bytes: got %d documents, want %d", bytes, got, want)
		}
	}
}
