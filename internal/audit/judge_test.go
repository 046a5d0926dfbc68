package audit

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/series"
)

func newAudit() Audit {
	return Audit{
		Thresholds:   policy.Defaults,
		SampleSize:   100,
		SkipDatabase: func(name string) bool { return name == "skipped" },
	}
}

func document(t *testing.T, text string) cloudant.Document {
	t.Helper()
	value, err := jsonvalue.ParseObject(text)
	if err != nil {
		t.Fatal(err)
	}
	return cloudant.Document{Value: value}
}

// expectReport compares findings, each written as rule|database|subject|figure.
func expectReport(t *testing.T, a Audit, found findings, want ...string) {
	t.Helper()
	var got []string
	for _, f := range a.report(found, nil) {
		got = append(got, fmt.Sprintf("%s|%s|%s|%d", f.Rule, f.Database, f.Subject, f.Figure))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// judge has an audit judge a database, of which it has read some documents.
func judge(a Audit, d database, documents ...cloudant.Document) findings {
	d.survey = a.newSurvey(d)
	for _, read := range documents {
		d.survey.add(read)
	}
	return a.judgeDatabase(d)
}

func TestTheLimitItselfPasses(t *testing.T) {
	a := newAudit()
	expectReport(t, a, a.judgeCount(make([]string, 500)))
	expectReport(t, a, a.judgeCount(make([]string, 501)), "database_limit|||501")
}

func TestASeriesCountsAsItWillBe(t *testing.T) {
	naming, err := series.NewNaming("events", series.Day, "")
	if err != nil {
		t.Fatal(err)
	}
	names := []string{"events_2026_01_01", "events_2026_01_02", "orders"}
	a := newAudit()
	for retain, want := range map[int][]string{497: nil, 498: {"database_limit|||501"}} {
		a.Series = []Series{{Prefix: "events", Schedule: series.Schedule{Naming: naming, Ahead: 1, Retain: &retain}}}
		expectReport(t, a, a.judgeCount(names), want...)
	}
}

func TestFanInNamesOnlyLocalDatabases(t *testing.T) {
	a := newAudit()
	a.Thresholds.ReplicationsPerTarget = 2
	found := a.judgeReplications("https://here.example:443", map[string]string{
		"a": "https://here.example/all",
		"b": "https://here.example/all/",
		"c": "https://here.example/skipped",
		"d": "https://here.example/skipped",
		"e": "https://there.example/skipped",
		"f": "https://there.example/skipped",
		"g": "https://here.example/once",
	})
	expectReport(t, a, found,
		"replication_fan_in||https://there.example/skipped|2",
		"replication_fan_in|all|https://here.example/all|2",
	)
}

func TestGrowthCountsDeletedDocumentsAndSparesDatedNames(t *testing.T) {
	a := newAudit()
	info := cloudant.Database{
		Name:             "events",
		Documents:        1,
		DeletedDocuments: 49_999_999,
	}
	expectReport(t, a, judge(a, database{info: info}),
		"mostly_tombstones|events|tombstones|49999999",
		"unbounded_database|events|documents|50000000")

	info.DeletedDocuments = 0
	info.Sizes.Active = 100_000_000_000
	expectReport(t, a, judge(a, database{info: info}),
		"unbounded_database|events|bytes|100000000000")

	info.Name = "events_2024_03"
	expectReport(t, a, judge(a, database{info: info}))
}

func TestDesignDocumentsGiveViolationsButNotFaults(t *testing.T) {
	design := document(t, `{"_id": "_design/sales", "views": {
		"broken": {"map": "function (doc) {"},
		"recent": {"map": "function (doc) { emit(Date.now()); }"},
		"total": {
			"map": "function (doc) { emit(doc.day, 1); }",
			"reduce": "function (keys, values) { return sum(values); }"
		}
	}}`)
	a := newAudit()
	found := judge(a, database{
		info:    cloudant.Database{Name: "orders"},
		designs: map[string]cloudant.Document{"sales": design},
	})
	expectReport(t, a, found,
		"custom_reduce|orders|_design/sales/views.total.reduce|1",
		"nondeterministic_map|orders|_design/sales/views.recent.map|1",
	)
}

func TestASampleGivesItsWorstDocumentForEachRule(t *testing.T) {
	a := newAudit()
	a.Thresholds.DocumentBytes = 40
	a.Thresholds.ArrayLength = 3
	found := judge(a, database{info: cloudant.Database{Name: "orders"}},
		document(t, `{"_id": "one file", "_attachments": {"a": {}}}`),
		document(t, `{"_id": "two files", "_attachments": {"a": {}, "b": {}}}`),
		document(t, `{"_id": "disputed", "_conflicts": ["1-a"]}`),
		document(t, `{"_id": "basket", "cart": {"items": [{}, {}, {}]}}`),
		document(t, `{"_id": "vector", "at": [1, 2, 3, 4]}`),
		document(t, `{"_id": "essay", "text": "`+strings.Repeat("x", 29)+`"}`),
	)
	expectReport(t, a, found,
		"attachments|orders|two files|2",
		"conflicts|orders|disputed|1",
		"embedded_collection|orders|basket|3",
		"large_document|orders|essay|40",
	)
	const want = "The document has 2 attachment(s). It is the worst of 2 such in a sample of 6."
	if got := a.report(found, nil)[0].Message; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSkippedRulesAreNotReported(t *testing.T) {
	a := newAudit()
	a.SkipRules = []policy.RuleID{policy.PerUserDatabase}
	found := append(judgeNames([]string{"user-7731"}, nil), a.judgeCount(make([]string, 501))...)
	expectReport(t, a, found, "database_limit|||501")
}

func TestMostlyTombstones(t *testing.T) {
	a := newAudit()
	judged := func(name string, live, deleted int64) findings {
		return judge(a, database{info: cloudant.Database{Name: name, Documents: live, DeletedDocuments: deleted}})
	}
	expectReport(t, a, judged("queue", 999, 1000), "mostly_tombstones|queue|tombstones|1000")
	expectReport(t, a, judged("queue", 1000, 1000))
	expectReport(t, a, judged("queue", 0, 999))
	expectReport(t, a, judged("queue_2026_01", 0, 5000))
}

func TestAnIndexIsRedundantOnlyIfAnotherHasAllItsRows(t *testing.T) {
	mango := func(definition string) string {
		return `{"language":"query","views":{"i":{"options":{"def":` + definition + `}}}}`
	}
	const (
		byDay   = `"v":{"map":"function (doc) { emit(doc.day); }"}`
		counted = `"v":{"map":"function (doc) { emit(doc.day); }","reduce":"_count"}`
		summed  = `"v":{"map":"function (doc) { emit(doc.day); }","reduce":"_sum"}`
	)
	byName := mango(`{"fields":["name"]}`)
	for name, test := range map[string]struct{ first, second, document, spare string }{
		"twice":           {first: byName, second: mango(`{"fields":[{"name":"asc"}]}`), spare: "second/i"},
		"first fields":    {first: byName, second: mango(`{"fields":["name","at.city"]}`), document: `"name":1,"at":{"city":1}`, spare: "first/i"},
		"a document less": {first: byName, second: mango(`{"fields":["name","at.city"]}`), document: `"name":1,"at":{}`},
		"last fields":     {first: byName, second: mango(`{"fields":["age","name"]}`)},
		"partial":         {first: byName, second: mango(`{"fields":["name","age"],"partial_filter_selector":{"a":1}}`)},
		"global":          {first: byName, second: `{"options":{"partitioned":false},` + byName[1:]},
		"the same map":    {first: `{"views":{` + byDay + `}}`, second: `{"views":{` + counted + `}}`, spare: "first/v"},
		"another reduce":  {first: `{"views":{` + summed + `}}`, second: `{"views":{` + counted + `}}`},
		"a shared index":  {first: `{"views":{` + byDay + `}}`, second: `{"views":{` + byDay + `}}`},
	} {
		t.Run(name, func(t *testing.T) {
			d := database{designs: map[string]cloudant.Document{"first": document(t, test.first), "second": document(t, test.second)}}
			d.info.Name = "people"
			d.info.Props.Partitioned = true
			var want []string
			if test.spare != "" {
				want = []string{"redundant_index|people|_design/" + test.spare + "|1"}
			}
			a := newAudit()
			expectReport(t, a, judge(a, d, document(t, "{"+test.document+"}")), want...)
		})
	}
}

func TestOnlyAMapThatEmitsItsOwnDocumentIsFound(t *testing.T) {
	a := newAudit()
	for source, isFound := range map[string]bool{
		`function (doc) { if (doc.day) emit(doc.day, doc); }`:                         true,
		`(d) => d.tags.forEach((tag) => emit(tag, d))`:                                true,
		`function (doc) { emit(doc.day, doc.total); }`:                                false,
		`function (doc) { doc.items.forEach(function (doc) { emit(doc.n, doc); }); }`: false,
		`function (doc) { doc = { n: doc.n }; emit(doc.n, doc); }`:                    false,
	} {
		design := document(t, fmt.Sprintf(`{"_id":"_design/d","views":{"v":{"map":%q}}}`, source))
		var want []string
		if isFound {
			want = []string{"emitted_document||_design/d/views.v.map|1"}
		}
		expectReport(t, a, judge(a, database{designs: map[string]cloudant.Document{"d": design}}), want...)
	}
}
