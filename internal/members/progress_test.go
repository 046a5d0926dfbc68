package members

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// The notes are given as stored, since a later release must still read them.
func TestAProgressNoteExplainsOnlyWhatItsCreateMade(t *testing.T) {
	const (
		// The attempt is of second 1000, with ten more allowed.
		underWay = `{"members":["old","new"],"seen":{"new":{"id":"1000"}},
			"attempt":{"asked_at":"1970-01-01T00:16:40Z","allowance":10000000000}}`
		ended = `{"members":["old","new"],"seen":{"new":{"id":"1000"}}}`
	)
	for _, test := range []struct {
		name     string
		note     string
		database string
		second   string
		want     bool
	}{
		{name: "seen", note: underWay, database: "new", second: "1000", want: true},
		{name: "seen, and made again", note: underWay, database: "new", second: "1001"},
		{name: "within the allowance", note: underWay, database: "old", second: "1012", want: true},
		{name: "before the attempt", note: underWay, database: "old", second: "900"},
		{name: "after the attempt", note: underWay, database: "old", second: "1100"},
		{name: "not listed", note: underWay, database: "other", second: "1000"},

		{name: "seen by the end", note: ended, database: "new", second: "1000", want: true},
		{name: "free at the end", note: ended, database: "old", second: "1000"},
	} {
		note, err := jsonvalue.Decode[progressNote](parse(t, test.note))
		if err != nil {
			t.Fatal(err)
		}
		got := note.explains(test.database, cloudant.Creation{ID: test.second})
		if got != test.want {
			t.Errorf("%s: got %t", test.name, got)
		}
	}
}
