package members

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// The marks are given as stored, since a later release must still read them.
func TestAProgressMarkExplainsOnlyWhatItsCreateMade(t *testing.T) {
	const (
		// The attempt is of second 1000, with ten more allowed.
		underWay = `{"members":["old","new"],"seen":{"new":{"id":"1000"}},
			"attempt":{"asked_at":"1970-01-01T00:16:40Z","allowance":10000000000}}`
		ended = `{"members":["old","new"],"seen":{"new":{"id":"1000"}}}`
	)
	for _, test := range []struct {
		name     string
		mark     string
		database string
		second   string
		want     bool
	}{
		{name: "seen", mark: underWay, database: "new", second: "1000", want: true},
		{name: "seen, and made again", mark: underWay, database: "new", second: "1001"},
		{name: "within the allowance", mark: underWay, database: "old", second: "1012", want: true},
		{name: "before the attempt", mark: underWay, database: "old", second: "900"},
		{name: "after the attempt", mark: underWay, database: "old", second: "1100"},
		{name: "not listed", mark: underWay, database: "other", second: "1000"},

		{name: "seen by the end", mark: ended, database: "new", second: "1000", want: true},
		{name: "free at the end", mark: ended, database: "old", second: "1000"},
	} {
		mark, err := jsonvalue.Decode[progressMark](parse(t, test.mark))
		if err != nil {
			t.Fatal(err)
		}
		got := mark.explains(test.database, cloudant.Creation{ID: test.second})
		if got != test.want {
			t.Errorf("%s: got %t", test.name, got)
		}
	}
}
