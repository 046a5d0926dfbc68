package designdoc

import (
	"fmt"
	"slices"
	"testing"
)

func parsed(t *testing.T, text string) Document {
	t.Helper()
	document, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestWhatRebuilds(t *testing.T) {
	live := parsed(t, `{"views":{"a":{"map":"A"},"b":{"map":"B","reduce":"_sum"}},"indexes":{"s":{"index":"S"}}}`)
	for change, want := range map[string]string{
		`{"language":"javascript","options":{"partitioned":false},"autoupdate":false,"filters":{"f":"F"}}`: "[]",
		`{"views":{"b":{"reduce":" _sum\n"}},"indexes":{"s":{"analyzer":"standard"}}}`:                     "[]",
		`{"views":{"a":{"map":"changed"}}}`:                                                                "[a b]",
		`{"views":{"lib":{"m":"M"}}}`:                                                                      "[a b]",
		`{"indexes":{"s":{"analyzer":"english"}}}`:                                                         "[s]",
	} {
		if got := fmt.Sprint(Rebuilt(live, New(parsed(t, change).Body.Merge(live.Body)), false)); got != want {
			t.Errorf("%s rebuilds %s, want %s", change, got, want)
		}
	}
}

func TestMangoFieldsKeepTheirOrderWhenKeysAreSorted(t *testing.T) {
	const sorted = `{"language":"query","views":{"i":{"map":{"fields":{"a":"asc","z":"asc"}},"options":{"def":{"fields":["z",{"a":"asc"}]}}}}}`
	if got := parsed(t, sorted).Over(Document{}, false).Body.Get("views", "i", "map", "fields").String(); got != `{"z":"asc","a":"asc"}` {
		t.Error(got)
	}
}

func FuzzDesignDocument(f *testing.F) {
	f.Add(`{"views":{"a":{"map":"function (d) {}","reduce":"_sum","options":{}},"lib":{"m":"1"}},"options":{"partitioned":true},"x":[]}`)
	f.Add(`{"indexes":{"s":{"index":"function (d) {}","analyzer":{"name":"perfield"}}},"filters":{"f":["a"]},"validate_doc_update":"d => 1"}`)
	f.Add(`{"language":"query","views":{"i":{"map":{"fields":{"a":"asc"}},"options":{"def":{"fields":["a"]}}}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		document, err := Parse(text)
		if err != nil {
			return
		}
		document.MangoIndexes()
		document.CheckPartitioning(true)
		if slices.ContainsFunc(document.Check(), func(p Problem) bool { return p.Rule == "" }) {
			return
		}
		again, err := document.Content().Document()
		if err != nil || !Equivalent(document, again, false) || !Equivalent(document, document.Over(Document{}, false), false) {
			t.Fatalf("%s comes back as %s, with %v", text, again.Body, err)
		}
	})
}
