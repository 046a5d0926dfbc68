package mango

import (
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

func value(t *testing.T, text string) jsonvalue.Value {
	t.Helper()
	parsed, err := jsonvalue.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func query(t *testing.T, text string) Query {
	t.Helper()
	parsed, err := ParseQuery(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func expectObstacle(t *testing.T, index Candidate, text, want string) {
	t.Helper()
	got := index.Obstacle(query(t, text))
	if (got == "") != (want == "") || !strings.Contains(got, want) {
		t.Errorf("%s\n got %q\nwant %q", text, got, want)
	}
}

func TestObstacleNamesTheField(t *testing.T) {
	index := Candidate{Fields: []string{"a", "b.c", "d"}}
	for text, want := range map[string]string{
		`{"selector":{"a":1,"b":{"c":2},"d":{"$gt":3}}}`:                      "",
		`{"selector":{"a":1},"sort":[{"b.c":"desc"},{"d":"desc"}]}`:           "",
		`{"selector":{"$not":{"a":{"$ne":1}}},"sort":["b.c","d"]}`:            "",
		`{"selector":{"a":1,"d":1}}`:                                          `that have "b.c", and the query's selector does not ask`,
		`{"selector":{"a":1,"b.c":1,"d":{"$exists":false}}}`:                  `"d", and the query's selector asks for those without`,
		`{"selector":{"a":1,"b.c":1,"$or":[{"d":1},{"e":1}]}}`:                `"d", and only some branches`,
		`{"selector":{"a":1,"b.c":1,"d":1},"sort":["e"]}`:                     `sorts by "e", which the index lacks`,
		`{"selector":{"a":{"$gt":1}},"sort":["b.c","d"]}`:                     `ordered by "a" first`,
		`{"selector":{"b.c":1},"sort":["a","d"]}`:                             `put "d" right after "a"`,
		`{"selector":{"a":1,"b.c":1},"sort":["d","a"]}`:                       `put "a" right after "d"`,
		`{"selector":{"a":1,"b.c":1,"d":1,"$text":"word"}}`:                   `"$text"`,
		`{"selector":{"a":1,"b.c":1,"d":1},"sort":null,"use_index":"others"}`: "",
	} {
		expectObstacle(t, index, text, want)
	}
}

func TestDoubtIsSilent(t *testing.T) {
	index := Candidate{Fields: []string{"a"}}
	expectObstacle(t, index, `{"selector":{"b":{"$newer":1}}}`, "")
	expectObstacle(t, index, `{"selector":{"$or":[]}}`, "")
	expectObstacle(t, index, `{"selector":{"a":1},"partition":"p"}`, "")
	expectObstacle(t, Candidate{Search: true, Fields: []string{"a"}}, `{"selector":{"b":1}}`, "")

	index.Filter = value(t, `{"open":true}`)
	expectObstacle(t, index, `{"selector":{"a":1}}`, "")
}

func TestPartialIndexMustBeNamed(t *testing.T) {
	index := Candidate{
		Address: Address{DesignDocument: "d", Name: "i"},
		Fields:  []string{"a"},
		Filter:  value(t, `{"open":true}`),
	}
	for _, named := range []string{`"d"`, `"d/i"`, `"_design/d"`, `"_design/d/i"`, `["_design/d","i"]`, `["d"]`} {
		expectObstacle(t, index, `{"selector":{"a":1},"use_index":`+named+`}`, "")
	}
	for _, named := range []string{`null`, `[]`, `"i"`, `["d","j"]`} {
		expectObstacle(t, index, `{"selector":{"a":1},"use_index":`+named+`}`, `use_index = ["d","i"]`)
	}
	if got := index.Excluded(query(t, `{"selector":{"a":1,"open":false}}`)); got != "open" {
		t.Errorf("got %q", got)
	}
	if got := index.Excluded(query(t, `{"selector":{"$or":[{"open":false},{"a":1}]}}`)); got != "" {
		t.Errorf("got %q", got)
	}
}

func TestQueryWithoutAPartitionFollowsTheIndex(t *testing.T) {
	partitioned := Candidate{Fields: []string{"a"}, Partitioned: new(true)}
	expectObstacle(t, partitioned, `{"selector":{"a":1}}`, "")
	expectObstacle(t, partitioned, `{"selector":{"a":1},"partition":""}`, "set partitioned = false")

	global := Candidate{Fields: []string{"a"}, Partitioned: new(false)}
	expectObstacle(t, global, `{"selector":{"a":1}}`, "")
	expectObstacle(t, global, `{"selector":{"a":1},"partition":"p"}`, `the partition "p"`)
}

func TestMalformedQueries(t *testing.T) {
	for text, want := range map[string]string{
		`[]`:                                  "not an object",
		`{"type":"order"}`:                    "no selector",
		`{"selector":"a"}`:                    "its selector is a string",
		`{"selector":{},"sort":"a"}`:          "its sort is not valid: it is a string",
		`{"selector":{},"sort":[{"a":"up"}]}`: `{"a":"up"} is not one field`,
		`{"selector":{},"sort":["a",{"b":"desc"}]}`:                          `"b" goes the other way than "a"`,
		`{"selector":{},"use_index":"d/i/x"}`:                                "its use_index",
		`{"selector":{},"use_index":[1]}`:                                    "its use_index",
		`{"selector":{},"partition":true}`:                                   "its partition is a boolean",
		strings.Repeat(`{"selector":`, 300) + "1" + strings.Repeat("}", 300): "levels deep",
	} {
		if _, err := ParseQuery(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", text, err, want)
		}
	}
}

func TestSameSelector(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{a: `{"t":"x","n":{"$gt":1,"$lt":5}}`, b: `{"$and":[{"$and":[{"n":{"$lt":5}},{"n":{"$gt":1}}]},{"t":{"$eq":"x"}}]}`, same: true},
		{a: `{"$not":{"a":{"b":1}}}`, b: `{"a.b":{"$ne":1}}`, same: true},
		{a: `{"a":1}`, b: `{"a":2}`},
		{a: `{"a":1}`, b: `{}`},
		{a: `{"a":1,"b":1}`, b: `{"$or":[{"a":1},{"b":1}]}`},
		{a: `{"a":{"$regex":"x"}}`, b: `{"$not":{"a":{"$regex":"x"}}}`},
		{a: `{"a":{"$elemMatch":{"b":1}}}`, b: `{"a":{"$elemMatch":{"b":2}}}`},
		{a: `{"$or":[{"a":1},{"a":1}]}`, b: `{"$or":[{"a":1},{"a":2}]}`},
	} {
		if SameSelector(value(t, test.a), value(t, test.b)) != test.same {
			t.Errorf("%s and %s: want same to be %t", test.a, test.b, test.same)
		}
	}
}

func TestAQueryWithNoFallbackMustNameTheIndexIfAny(t *testing.T) {
	index := Candidate{Address: Address{DesignDocument: "d", Name: "i"}, Fields: []string{"a"}}
	expectObstacle(t, index, `{"selector":{"a":1},"use_index":"nope","allow_fallback":false}`, "that one or none")
	expectObstacle(t, index, `{"selector":{"a":1},"use_index":"nope","allow_fallback":true}`, "")
	expectObstacle(t, index, `{"selector":{"a":1},"use_index":"d","allow_fallback":false}`, "")
	expectObstacle(t, index, `{"selector":{"a":1},"allow_fallback":false}`, "")
}
