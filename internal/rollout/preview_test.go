package rollout

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// stored parses a design document as a server would send it. Empty text gives an absent one.
func stored(t *testing.T, text string) cloudant.Document {
	t.Helper()
	if text == "" {
		return cloudant.Document{}
	}
	body, err := jsonvalue.ParseObject(text)
	if err != nil {
		t.Fatal(err)
	}
	return cloudant.Document{Value: body.With("_id", jsonvalue.NewString("_design/d"))}
}

func document(t *testing.T, text string) designdoc.Document {
	t.Helper()
	return designdoc.New(stored(t, text).Value)
}

func database(t *testing.T, text string) cloudant.Database {
	t.Helper()
	var info cloudant.Database
	if err := json.Unmarshal([]byte(text), &info); err != nil {
		t.Fatal(err)
	}
	return info
}

// views spells a design document with so many views, all with one map function.
func views(count int, source string) string {
	var members []string
	for i := range count {
		members = append(members, fmt.Sprintf(`"v%d":{"map":%q}`, i, source))
	}
	return `{"views":{` + strings.Join(members, ",") + `}}`
}

func global(text string) string { return `{"options":{"partitioned":false},` + text[1:] }

func TestPreviewOfADesignDocument(t *testing.T) {
	for name, test := range map[string]struct {
		database string
		desired  string
		want     Preview
	}{
		"a respelling": {
			database: `{"doc_count":4}`,
			desired:  views(2, "old\r\n"),
		},
		"a changed view": {
			database: `{"doc_count":4}`,
			desired:  views(2, "new"),
			want:     Preview{Overwrites: true, Rebuilt: []string{"v0", "v1"}, Documents: 3},
		},
		"a changed view with nothing to index": {
			database: `{"doc_count":1}`,
			desired:  views(2, "new"),
			want:     Preview{Overwrites: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			deployment := Deployment{Database: "db", Name: "d", Desired: document(t, test.desired)}
			live := map[string]cloudant.Document{"d": stored(t, views(2, "old"))}
			expectPreview(t, deployment.previewIn(database(t, test.database), live, StoredIn(live, "d").Document()), test.want)
		})
	}
}

func expectPreview(t *testing.T, got, want Preview) {
	t.Helper()
	if got.Overwrites != want.Overwrites || got.Documents != want.Documents ||
		!slices.Equal(got.Rebuilt, want.Rebuilt) || len(got.Problems) > 0 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLimitOnPartitionedIndexes(t *testing.T) {
	for name, test := range map[string]struct {
		live     map[string]string
		reported string
		desired  string
		staged   bool
		want     string
	}{
		"up to the limit": {
			live:    map[string]string{"other": views(6, "old")},
			desired: views(4, "new"),
		},
		"over the limit": {
			live:    map[string]string{"other": views(6, "old")},
			desired: views(5, "new"),
			want:    `give "db" 11 partitioned indexes, and Cloudant allows 10`,
		},
		"global indexes do not count": {
			live:    map[string]string{"other": global(views(9, "old"))},
			desired: views(5, "new"),
		},
		"the replaced indexes do not count": {
			live:    map[string]string{"d": views(6, "old")},
			desired: views(7, "new"),
		},
		"a database over the limit may shrink": {
			live:    map[string]string{"d": views(3, "old"), "other": views(10, "old")},
			desired: views(2, "new"),
		},
		"the staged copy counts": {
			live:    map[string]string{"d": views(6, "old")},
			desired: views(5, "new"),
			staged:  true,
			want:    `With its staged copy, "db" would have 11`,
		},
		"a leftover copy does not count twice": {
			live:    map[string]string{"d": views(5, "old"), designdoc.StagedName("d"): views(5, "new")},
			desired: views(5, "new"),
			staged:  true,
		},
		"the server's own figures come first": {
			reported: `,"partitioned_indexes":{"count":19,"limit":20}`,
			desired:  views(2, "new"),
			want:     "21 partitioned indexes, and Cloudant allows 20",
		},
	} {
		t.Run(name, func(t *testing.T) {
			documents := map[string]cloudant.Document{}
			for name, text := range test.live {
				documents[name] = stored(t, text)
			}
			info := database(t, `{"doc_count":100,"props":{"partitioned":true}`+test.reported+`}`)
			deployment := Deployment{Database: "db", Name: "d", Desired: document(t, test.desired), Staged: test.staged}

			problems := deployment.previewIn(info, documents, StoredIn(documents, "d").Document()).Problems
			if test.want == "" && len(problems) == 0 {
				return
			}
			if test.want == "" || len(problems) != 1 || !strings.Contains(problems[0].Message, test.want) {
				t.Errorf("got %v, want %q", problems, test.want)
			}
		})
	}
}
