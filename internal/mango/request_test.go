package mango

import (
	"strings"
	"testing"
)

func anyName(string) error { return nil }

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
		`{"index":{}}`: "index.fields is not valid: it is missing",
		`{"index":{"fields":["a",{"b":"desc"}]}}`:                 "one direction",
		`{"index":{"fields":["a"],"selector":{}}}`:                `its index has "selector"`,
		`{"index":{"fields":["a"],"partial_filter_selector":[]}}`: "is an array, not an object",
		`{"index":{"fields":["a"]},"type":"text"}`:                "a text index takes a list",
	} {
		if _, err := ParseRequest(text, anyName); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestRequestWithTooManyFields(t *testing.T) {
	text := `{"index":{"fields":[` + strings.Repeat(`"a",`, maxRequestFields) + `"a"]}}`
	if _, err := ParseRequest(text, anyName); err == nil || !strings.Contains(err.Error(), "the limit is 1000") {
		t.Errorf("got %v", err)
	}
}
