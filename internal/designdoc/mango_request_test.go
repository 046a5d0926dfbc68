package designdoc

import (
	"strings"
	"testing"
)

func TestRequestsThatTheServerWouldRefuse(t *testing.T) {
	for text, want := range map[string]string{
		`{"index": {"fields": ["a"],}}`:                           "line 1, column 28",
		`{"fields":["a"]}`:                                        `it has no "index"`,
		`{"name":"i","def":{"fields":["a"]}}`:                     `rename "def" to "index"`,
		`{"total_rows":1,"indexes":[]}`:                           "a list of indexes",
		`{"_id":"_design/d","language":"query"}`:                  "cloudant_design_document",
		`{"index":{"fields":["a"]},"partial_filter_selector":{}}`: "move it inside",
		`{"index":{"fields":["a"]},"comment":"x"}`:                `it has "comment"`,
		`{"index":{"fields":["a"]},"name":""}`:                    "its name is empty",
		`{"index":{"fields":["a"]},"partitioned":"true"}`:         "its partitioned is a string, not a boolean",
		`{"index":{"fields":["a"]},"type":"geo"}`:                 `its type is "geo"`,
		`{"index":{"fields":["a"]},"ddoc":"d--terraform-staged"}`: "temporary documents",
		`{"index":{}}`: "index.fields is not valid: it is missing",
		`{"index":{"fields":["a",{"b":"desc"}]}}`:                 "one direction",
		`{"index":{"fields":["a"],"selector":{}}}`:                `its index has "selector"`,
		`{"index":{"fields":["a"],"partial_filter_selector":[]}}`: "is an array, not an object",
		`{"index":{"fields":["a"]},"type":"text"}`:                "a text index takes a list",
	} {
		if _, err := ParseIndexRequest(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestRequestWithTooManyFields(t *testing.T) {
	text := `{"index":{"fields":[` + strings.Repeat(`"a",`, maxRequestFields) + `"a"]}}`
	if _, err := ParseIndexRequest(text); err == nil || !strings.Contains(err.Error(), "the limit is 1000") {
		t.Errorf("got %v", err)
	}
}

// The server fills in a text index's defaults, and rewrites its selector.
func TestRequestMeansWhatTheServerStoresOfIt(t *testing.T) {
	const analyzer = `"default_analyzer":{"name":"standard","stopwords":["a"]}`
	request, err := ParseIndexRequest(`{"type":"text","index":{` + analyzer + `,"selector":{"t":"x","n":1}}}`)
	if err != nil {
		t.Fatal(err)
	}
	stored := func(analyzer string) MangoIndex {
		return parsed(t, `{"language":"query","indexes":{"i":{"index":{`+analyzer+`,"default_field":{},
			"partial_filter_selector":{},"selector":{"$and":[{"t":{"$eq":"x"}},{"n":{"$eq":1}}]},
			"fields":"all_fields","index_array_lengths":true}}}}`).MangoIndexes()["i"]
	}
	if !request.Index.Equivalent(stored(analyzer), false) {
		t.Errorf("%s\n%s", request.Index.Definition(), stored(analyzer).Definition())
	}
	if request.Index.Equivalent(stored(`"default_analyzer":"standard"`), false) {
		t.Error("the analyzer's settings were not compared")
	}
}

func TestIndexIsWhatItsMapSays(t *testing.T) {
	edited := parsed(t, `{"language":"query","views":{"i":{
		"map":{"fields":{"b":"asc"},"partial_filter_selector":{"t":{"$eq":"y"}}},
		"options":{"def":{"fields":["a"],"partial_filter_selector":{"t":"x"}}}}}}`)
	const want = `{"partial_filter_selector":{"t":{"$eq":"y"}},"fields":["b"]}`
	if got := edited.MangoIndexes()["i"].Definition().String(); got != want {
		t.Errorf("got %s", got)
	}
}
