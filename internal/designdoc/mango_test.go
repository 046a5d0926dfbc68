package designdoc

import "testing"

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

func TestAnIndexFollowsItsDatabaseByDefault(t *testing.T) {
	following := NewMangoIndex(JSONIndex)
	global := NewMangoIndex(JSONIndex)
	global.Partitioned = new(false)
	if !following.Equivalent(global, false) {
		t.Error("they differ in a database that is not partitioned")
	}
	if following.Equivalent(global, true) {
		t.Error("they are the same in a partitioned database")
	}
}
