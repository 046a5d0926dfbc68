package designdoc

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// The acceptance tests hold ViewRows against a server. These are the cases that it cannot give.
func TestViewRows(t *testing.T) {
	documents := parsed(t, `{"all":[{"_id":"c","n":7},{"_id":"a","n":2},{"n":9,"_id":"b"},{"n":9,"_id":"d"},{"_id":"_local/x","n":0}]}`)
	withReduce := func(reduce string) string { return `{"map":"d => emit(1, d.n)","reduce":"` + reduce + `"}` }
	for view, want := range map[string]string{
		withReduce("_first"):    `[{"key":1,"value":2}]`,
		withReduce("_last"):     `[{"key":1,"value":9}]`,
		withReduce("_top_2"):    `[{"key":1,"value":[9,7]}]`,
		withReduce("_bottom_9"): `[{"key":1,"value":[2,7,9]}]`,
		// It forgets rereduce, and so counts shards.
		withReduce("(k, v) => v.length"): `[{"key":1,"value":2}]`,

		withReduce("sum"):                                 `its reduce "sum" is not a built-in reducer. Did you mean "_sum"?`,
		withReduce("function total() {}"):                 "its reduce is not a valid JavaScript function",
		withReduce("() => 'x'.repeat(2 ** 34)"):           "its reduce failed: it took more than 256 MiB",
		`{"map":"d => emit(1, d._id)","reduce":"_sum"}`:   "its reduce failed: for the key 1, _sum needs numbers",
		`{"map":"d => emit(1, d._id)","reduce":"_stats"}`: "its reduce failed: for the key 1, _stats needs numbers",
		`{"map":"d => emit(1, 1e308)","reduce":"_sum"}`:   "its reduce failed: for the key 1, the result is too large",
		`{"map":"function map(d) {}"}`:                    "its map is not a valid JavaScript function",
		`{"totals":{}}`:                                   "its map is missing",
		`{"map":"d => 1","options":{"collation":"raw"}}`:  "it has the raw collation",
	} {
		rows, err := ViewRows(parsed(t, view).Body, documents.Body.Get("all").Items, jsonvalue.Value{})
		got := rows.String()
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s\n got %s\nwant %s", view, got, want)
		}
	}
}

func TestDocumentsWithoutIDsKeepTheirOrder(t *testing.T) {
	documents := parsed(t, `{"all":[{"n":2},{"n":1}]}`).Body.Get("all").Items
	rows, err := ViewRows(parsed(t, `{"map":"d => emit(d._id.length, d.n)"}`).Body, documents, jsonvalue.Value{})
	if want := `[{"key":32,"value":2},{"key":32,"value":1}]`; err != nil || rows.String() != want {
		t.Errorf("got %s, %v", rows, err)
	}
}

func TestViewRowsAtAGroupLevel(t *testing.T) {
	documents := parsed(t, `{"all":[{"key":["a",1]},{"key":["a",2]},{"key":["a",2]},{"key":"b"}]}`).Body.Get("all").Items
	for rest, want := range map[string]string{
		`"reduce":"_count","group_level":1`:                 `[{"key":"b","value":1},{"key":["a"],"value":3}]`,
		`"reduce":"_approx_count_distinct","group_level":0`: `[{"key":null,"value":3}]`,
		`"reduce":"_count","group_level":1.5`:               "its group_level is 1.5",
		`"group_level":1`:                                   "no reduce to group with",
		`"reduce":"_count","limit":1`:                       `it has the key "limit"`,
		`"reduce":"_count_distinct"`:                        `Did you mean "_count"?`,
	} {
		rows, err := ViewRows(parsed(t, `{"map":"doc => emit(doc.key)",`+rest+`}`).Body, documents, jsonvalue.Value{})
		if got := fmt.Sprint(rows, err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", rest, got, want)
		}
	}
}
