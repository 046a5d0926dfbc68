package designdoc

import (
	"fmt"
	"strings"
	"testing"
)

// expectProblem compares the only problem, spelt as "path [rule] message", with the start of one.
// An empty start stands for no problem.
func expectProblem(t *testing.T, text string, problems []Problem, want string) {
	t.Helper()
	if want == "" && len(problems) == 0 {
		return
	}
	if want == "" || len(problems) != 1 {
		t.Errorf("%s has the problems %v, want %q", text, problems, want)
		return
	}
	got := fmt.Sprintf("%s [%s] %s", strings.Join(problems[0].Path, "."), problems[0].Rule, problems[0].Violation().Text())
	if !strings.HasPrefix(got, want) {
		t.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

func TestCheck(t *testing.T) {
	view := func(rest string) string { return `{"views":{"v":{"map":"d => 1",` + rest + `}}}` }
	for _, test := range [][2]string{
		{view(`"reduce":" _top_100\r\n"`), ""},
		{view(`"reduce":"SUM"`), `views.v.reduce [] View "v" has the reduce "SUM", which is not a built-in reducer. Did you mean "_sum"?`},
		{view(`"reduce":"_top_101"`), `views.v.reduce [] View "v" has the reduce "_top_101"`},
		{view(`"reduce":1`), `views.v.reduce [] The reduce function of view "v" is a number.`},
		{view(`"reduce":"(k, v) => sum(v)"`), `views.v.reduce [custom_reduce] View "v" has a custom reduce function. It does`},
		{view(`"dbcopy":"other"`), `views.v [deprecated_feature] View "v" uses dbcopy.`},
		{`{"views":{"v":{}}}`, `views.v.map [] The map function of view "v" is missing.`},
		{`{"views":{"v":{"map":["a"]}}}`, `views.v.map [] The map function of view "v" is not a valid`},
		{`{"views":{"v":{"map":["function (doc) { // all","}"],"reduce":["_count"]}}}`, ""},
		{`{"views":{"v":{"map":["function (doc) {",1,"}"]}}}`, `views.v.map [] The map function of view "v" is an array.`},
		{`{"views":{"v":{"map":"function map(doc) {}"}}}`, `views.v.map [] The map function of view "v" is not a valid JavaScript function: it is a named`},
		{view(`"reduce":"function total(k, v) {}"`), `views.v.reduce [] The reduce function of view "v" is not a valid`},
		{`{"validate_doc_update":"function validate(doc) {}"}`, `validate_doc_update [] validate_doc_update is not a valid`},
		{`{"filters":{"f":"function mine(doc) {}"}}`, `filters.f [] Filter "f" is not a valid`},
		{`{"indexes":{"s":{"index":"function all(doc) {}"}}}`, `indexes.s.index [] Search index "s" is not a valid`},
		{`{"indexes":{"s":"d => 1"}}`, `indexes.s.index [] Search index "s" is a string. Make it an object`},
		{`{"nouveau":{"s":{"index":"function ("}}}`, `nouveau.s.index [] Nouveau index "s" is not a valid`},
		{`{"nouveau":{"s":{"index":["d =>","Math.random()"]}}}`, `nouveau.s.index [nondeterministic_map]`},
		{`{"index":{"fields":["a"]},"name":"a","type":"json"}`, `index [] This is a request to _index`},
		{`{"indexes":{"a":{"index":{"fields":["a"]},"ddoc":"a"}}}`, `indexes.a.index [] Search index "a" is a request to _index`},
		{`{"index":{"title":"Home"},"filters":{"f":"d => 1"}}`, ""},
		{`{"indexes":[]}`, `indexes [unusable_part] The field "indexes" is an array.`},
		{`{"autoupdate":"false"}`, `autoupdate [unusable_part]`},
		{`{"_attachments":{"a":{"data":"aG\nk="},"b":{"stub":true}}}`, ""},
		{`{"_attachments":{"a":{"data":"hi there!"}}}`, `_attachments.a [] The attachment "a" has no data in base64`},

		{`{"filters":{"lib":{"rule":"exports.ok = true;","notes":"- any text"},"f":"d => require('filters/lib/rule').ok"}}`, ""},
		{`{"filters":{"rule":"exports.ok = true;","f":"d => require('filters/rule').ok"}}`, ""},
		{`{"filters":{"f":"module.exports = function (doc) {}"}}`, `filters.f [] Filter "f" is not a valid`},
		{`{"filters":{"lib":{"rule":"exports.ok = ;"},"f":"d => require('filters/lib/rule').ok"}}`, `filters.lib.rule [] The module "rule"`},
		{`{"views":{"lib":{"m":"exports.a = uneval(1)"}}}`, `views.lib.m [deprecated_feature] The module "m" uses uneval`},
		{`{"views":{"lib":{"m":"}"},"v":{"map":"d => require('views/lib/m')"}}}`, `views.lib.m [] The module "m" is not valid`},
		{`{"views":{"lib":{"m":"}"},"v":{"map":"d => require('views/lib/' + d.type)"}}}`, `views.lib.m [] The module "m" is not valid`},
		{`{"views":{"lib":{"m":"}"}}}`, `views.lib.m [unusable_part] The module "m" is not valid JavaScript`},
		{`{"views":[]}`, `views [] The field "views" is an array. Make it an object.`},
		{`{"indexes":{"s":{"index":"d => Date.now()"}}}`, `indexes.s.index [nondeterministic_map] Search index "s" uses Date.now.`},
		{`{"filters":{"f":"d => Date.now()"}}`, ""},
		{`{"filters":{"f":"d => d.toSource()"}}`, `filters.f [deprecated_feature] Filter "f" uses toSource`},
		{`{"validate_doc_update":"function ("}`, `validate_doc_update [] validate_doc_update is not a valid`},
		{`{"shows":{"s":"d => 1"}}`, `shows [deprecated_feature] The design document uses "shows".`},
		{`{"shows":{}}`, ""},
		{`{"_mine":1}`, `_mine [] The field "_mine" starts with an underscore`},
		{`{"options":{"partitioned":"no"}}`, `options.partitioned [] options.partitioned is a string.`},
		{`{"language":"erlang","views":{"v":{"map":"fun({Doc}) -> ok end."}}}`, ""},
		{`{"language":"query","views":{"v":{"map":{"fields":{"a":"asc"}}}}}`, ""},
	} {
		expectProblem(t, test[0], parsed(t, test[0]).Check(), test[1])
	}
}

func TestCheckInAPartitionedDatabase(t *testing.T) {
	var many []string
	for i := range MaxPartitionedIndexes + 1 {
		many = append(many, fmt.Sprintf(`"v%d":{}`, i))
	}
	for _, test := range [][2]string{
		{`{"views":{"v":{"reduce":"_sum"}}}`, ""},
		{`{"views":{"v":{"reduce":"() => 1"}}}`, `views.v.reduce [] View "v" has a custom reduce function, which Cloudant`},
		{`{"filters":{"f":"F"}}`, "filters [] Cloudant does not allow filters"},
		{`{"filters":{"f":"F"},"options":{"partitioned":false}}`, ""},
		{`{"views":{` + strings.Join(many, ",") + `}}`, " [] The design document has 11 partitioned indexes"},
	} {
		expectProblem(t, test[0], parsed(t, test[0]).CheckPartitioning(true), test[1])
	}
}

func TestAPartitionedDocumentNeedsAPartitionedDatabase(t *testing.T) {
	const text = `{"options":{"partitioned":true}}`
	expectProblem(t, text, parsed(t, text).CheckPartitioning(false),
		"options.partitioned [] The design document is partitioned, but its database is not.")
}

func TestABrokenShowListOrUpdateIsOnlyAWarning(t *testing.T) {
	for _, field := range []string{"shows", "lists", "updates"} {
		for _, source := range []string{"function (", "function named() {}"} {
			text := fmt.Sprintf(`{%q:{"a":%q}}`, field, source)
			// The first problem is that the field is deprecated.
			expectProblem(t, text, parsed(t, text).Check()[1:], field+".a [unusable_part]")
		}
	}
}
