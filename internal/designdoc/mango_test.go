package designdoc

import (
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/mango"
)

func TestMangoIndexesAreReadInEverySpelling(t *testing.T) {
	view := func(rest string) string { return `{"language":"query","views":{"i":` + rest + `}}` }
	text := func(rest string) string { return `{"language":"query","indexes":{"i":{"index":` + rest + `}}}` }
	const textDefaults = `"default_analyzer":"keyword","default_field":{"enabled":true,"analyzer":"standard"},"index_array_lengths":true}`
	for _, test := range [][2]string{
		{view(`{"options":{"def":{"fields":["b",{"a":"asc"}]}}}`), `{"fields":["b","a"]}`},
		{view(`{"map":{"fields":{"b":"desc","a":"desc"}}}`), `{"fields":[{"b":"desc"},{"a":"desc"}]}`},
		{view(`{"options":{"def":{"fields":["a"],"partial_filter_selector":{}}}}`), `{"fields":["a"]}`},
		{view(`{"options":{"def":{"fields":["a"],"selector":{"b":1}}}}`), `{"partial_filter_selector":{"b":1},"fields":["a"]}`},
		{text(`{"fields":"all_fields"}`), `{` + textDefaults},
		{
			text(`{"fields":[{"a":"number"},{"name":"b","type":"string"}]}`),
			`{"fields":[{"name":"a","type":"number"},{"name":"b","type":"string"}],` + textDefaults,
		},
		{
			text(`{"default_analyzer":{"name":"german"},"default_field":false,"index_array_lengths":false}`),
			`{"default_analyzer":"german","default_field":{"enabled":false,"analyzer":"standard"},"index_array_lengths":false}`,
		},
	} {
		if got := parsed(t, test[0]).MangoIndexes()["i"].Definition().String(); got != test[1] {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestJavaScriptViewsAreNotMangoIndexes(t *testing.T) {
	if got := parsed(t, `{"views":{"i":{"map":"d => 1"}}}`).MangoIndexes(); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

// The server fills in a text index's defaults, and rewrites its selector.
func TestRequestMeansWhatTheServerStoresOfIt(t *testing.T) {
	const analyzer = `"default_analyzer":{"name":"standard","stopwords":["a"]}`
	request, err := ParseIndexRequest(`{"type":"text","index":{` + analyzer + `,"selector":{"t":"x","n":1}}}`)
	if err != nil {
		t.Fatal(err)
	}
	stored := func(analyzer string) mango.Index {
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

func TestARequestMayNotNameAStagedCopy(t *testing.T) {
	_, err := ParseIndexRequest(`{"index":{"fields":["a"]},"ddoc":"d--terraform-staged"}`)
	if err == nil || !strings.Contains(err.Error(), "temporary documents") {
		t.Errorf("got %v", err)
	}
}
