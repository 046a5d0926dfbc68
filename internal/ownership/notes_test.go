package ownership

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// useCache points the user's cache folder at a path, on every platform.
func useCache(t *testing.T, path string) {
	t.Helper()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(variable, path)
	}
}

// The next release must find the notes of this one.
func TestNotesKeepTheirPlace(t *testing.T) {
	useCache(t, t.TempDir())
	directory := t.TempDir()
	t.Chdir(directory)
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}

	key := sha256.Sum256(fmt.Appendf(nil, `%q ["url" "layout"]`, directory))
	want := filepath.Join(cache, "terraform-provider-cloudant", fmt.Sprintf("creating-%.16x", key))
	if got := new(Journal).Entry("url", "layout").path; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWithoutAUsableCacheNothingIsNoted(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, cache := range map[string]string{"unset": "", "not a folder": file} {
		t.Run(name, func(t *testing.T) {
			useCache(t, cache)
			t.Chdir(t.TempDir())
			entry := new(Journal).Entry("orders")
			entry.Record(t.Context(), sampleAttempt())
			NoteFence(t.Context(), "account", "orders")

			if got := entry.Unfinished(); got != nil {
				t.Errorf("got the attempt %+v", got)
			}
			expectFences(t, "account")
			if files, err := os.ReadDir("."); err != nil || len(files) > 0 {
				t.Errorf("the working directory holds %v, %v", files, err)
			}
		})
	}
}
