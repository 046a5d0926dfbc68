package rollout

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/mango"
)

var indexI = Index{Database: "db", DesignDocument: "d", Name: "i"}

// mangoDocument spells a design document of Mango indexes, each on the field a.
func mangoDocument(names ...string) string {
	var members []string
	for _, name := range names {
		members = append(members, fmt.Sprintf(`%q:{"map":{"fields":{"a":"asc"}}}`, name))
	}
	return `{"language":"query","views":{` + strings.Join(members, ",") + `}}`
}

func indexOn(field string) mango.Index {
	index := mango.NewIndex(mango.JSONIndex)
	index.Fields = []string{field}
	return index
}

func TestWayIntoADesignDocument(t *testing.T) {
	for name, test := range map[string]struct {
		stored              string
		databasePartitioned bool
		option              *bool
		wantOption          *bool
		wantRepartition     bool
		wantError           string
	}{
		"a new document takes the index's option": {
			option:     new(false),
			wantOption: new(false),
		},
		"the option is left out as the siblings leave it": {
			stored: mangoDocument("other"),
			option: new(false),
		},
		"the option is spelt out as the siblings spell it": {
			stored:     global(mangoDocument("other")),
			wantOption: new(false),
		},
		"a lone index becomes global": {
			stored:              mangoDocument("i"),
			databasePartitioned: true,
			option:              new(false),
			wantOption:          new(false),
			wantRepartition:     true,
		},
		"an emptied document becomes partitioned": {
			stored:              global(mangoDocument()),
			databasePartitioned: true,
			wantRepartition:     true,
		},
		"a sibling is never moved for a new index": {
			stored:              global(mangoDocument("other")),
			databasePartitioned: true,
			wantError:           "have partitioned = false",
		},
		"a sibling is never moved for a changed index": {
			stored:              global(mangoDocument("i", "other")),
			databasePartitioned: true,
			wantError:           "cannot mix the two",
		},
		"JavaScript is in the way": {
			stored:    views(1, "map"),
			wantError: `_design/d in "db" holds JavaScript`,
		},
		"the database is not partitioned": {
			option:    new(true),
			wantError: "remove partitioned = true",
		},
	} {
		t.Run(name, func(t *testing.T) {
			index := indexOn("a")
			index.Partitioned = test.option
			write, err := indexI.planWrite(stored(t, test.stored), index, test.databasePartitioned)
			if (err != nil) != (test.wantError != "") || err != nil && !strings.Contains(err.Error(), test.wantError) {
				t.Fatalf("got the error %v, want %q", err, test.wantError)
			}
			if write.repartitions != test.wantRepartition {
				t.Errorf("want repartitions = %t", test.wantRepartition)
			}
			if !reflect.DeepEqual(write.request.Partitioned, test.wantOption) {
				t.Errorf("the request is %+v", write.request)
			}
		})
	}
}

func TestPreviewOfAnIndex(t *testing.T) {
	info := database(t, `{"doc_count":3}`)
	both := map[string]cloudant.Document{"d": stored(t, mangoDocument("other", "i"))}

	expectPreview(t, indexI.previewIn(info, both, indexOn("a")), Preview{})
	expectPreview(t, indexI.previewIn(info, both, indexOn("b")),
		Preview{Overwrites: true, Rebuilt: []string{"i", "other"}, Documents: 2})
	expectPreview(t, indexI.previewIn(info, nil, indexOn("a")),
		Preview{Rebuilt: []string{"i"}, Documents: 3})
}
