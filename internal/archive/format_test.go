package archive

import (
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// Every later release must read this.
const manifestVersion1 = `{
  "format": "terraform-provider-cloudant-archive", "version": 1, "created_at": "2026-01-01T03:17:00.5Z", "reason": "expiry", "account": "https://example.com",
  "database": {"name": "events_2025_01", "partitioned": true, "shards": 16, "creation_id": "1735689600", "last_seq": "3-a",
    "security": {"admins": {"roles": ["_admin"]}, "members": {"names": ["ann"]}}},
  "counts": {"documents": 2, "deleted_documents": 1, "revisions": 4}, "attachments": false, "bytes": 200,
  "sha256": "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
}`

func TestManifestVersion1IsReadWhole(t *testing.T) {
	m, err := ParseManifest(strings.NewReader(manifestVersion1))
	want, _ := jsonvalue.Parse(manifestVersion1)
	if err != nil || !jsonvalue.Equal(jsonvalue.From(m), want) {
		t.Fatalf("got %+v, %v", m, err)
	}
	_, err = ParseManifest(strings.NewReader(strings.Replace(manifestVersion1, `"version": 1`, `"version": 2`, 1)))
	if err == nil || !strings.Contains(err.Error(), "upgrade the provider") {
		t.Fatalf("a later version gives %v", err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(manifestVersion1)
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := ParseManifest(strings.NewReader(text)); err == nil && (m.Version != 1 || len(m.SHA256) != 64) {
			t.Fatalf("%+v was accepted", m)
		}
	})
}
