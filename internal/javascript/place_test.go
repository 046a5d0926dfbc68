package javascript

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func placeWith(t *testing.T, body string, documents ...string) ([]Placement, *CallError) {
	t.Helper()
	function, err := ParseFunction("function (doc, source) { " + body + " }")
	if err != nil {
		t.Fatal(err)
	}
	var texts [][]byte
	for _, document := range documents {
		texts = append(texts, []byte(document))
	}
	return function.Place(`a"b`, texts)
}

func TestPlace(t *testing.T) {
	for body, want := range map[string]Placement{
		`return null;`:                                            {StaysBehind: true},
		`return {};`:                                              {},
		`return { id: source + ":" + doc._id };`:                  {ID: new(`a"b:é`)},
		`return { id: "", database: "x" };`:                       {ID: new(""), Database: new("x")},
		`return { database: new Date(doc.at).toISOString() };`:    {Database: new("1970-01-01T00:00:01.000Z")},
		`return Object.assign(Object.create(null), { id: "x" });`: {ID: new("x")},
	} {
		got, failure := placeWith(t, body, `{"_id":"é","at":1000}`)
		if failure != nil || !reflect.DeepEqual(got, []Placement{want}) {
			t.Errorf("%s: got %+v, %v", body, got, failure)
		}
	}
}

func TestPlaceNamesTheDocumentAndTheCause(t *testing.T) {
	for body, want := range map[string]string{
		`return;`:                                "returned nothing",
		`return "x";`:                            "plain object",
		`return ["x"];`:                          "plain object",
		`return Promise.resolve({});`:            "plain object",
		`return doc;`:                            `the key "secret"`,
		`return { id: 7 };`:                      "id that it returned is not a string",
		`return { id: doc.absent };`:             "id that it returned is not a string",
		`throw new Error("no");`:                 "threw Error: no",
		`throw "no";`:                            "threw no",
		`throw doc;`:                             "not an Error",
		`throw new Error("bad: " + doc.secret);`: "threw Error with a message that is left out",
		`throw doc.secret;`:                      "threw a value that is left out",
		`var e = new Error("no"); e.name = doc.secret; throw e;`: "threw Error: no",
		`return JSON.parse(doc.secret);`:                         "threw SyntaxError with a message that is left out",
		`return ({})[doc.secret].x;`:                             "threw TypeError with a message that is left out",
		`return { [doc.secret]: 1 };`:                            "a key other than id and database",
		`throw [doc.secret];`:                                    "not an Error",
		`return { id: Date() };`:                                 "reads the clock",
		`try { new Date(); } catch (e) {} return {};`:            "reads the clock",
		`"x".repeat(2 ** 34);`:                                   "more than 256 MiB",
		`Math.random(); return {};`:                              "Math.random",
		`(function again() { again(); })();`:                     "runaway recursion",
		`return { get id() { throw new Error("x"); } };`:         "threw Error: x",
	} {
		_, failure := placeWith(t, `if (!doc.secret) return null; `+body, `{}`, `{"secret":"hunter2"}`, `{}`)
		if failure == nil || failure.Index != 1 || !strings.Contains(failure.Error(), want) {
			t.Errorf("%s: got %+v, want %q at 1", body, failure, want)
		} else if strings.Contains(failure.Error(), "hunter2") {
			t.Errorf("%s: %v shows the document", body, failure)
		}
	}
}

func TestDocumentsThatWaitDoNotCountAsMemory(t *testing.T) {
	function, err := ParseFunction(`var seen = 0; function (doc) { if (++seen === 6) throw "enough"; return {}; }`)
	if err != nil {
		t.Fatal(err)
	}
	document := []byte(`{}` + strings.Repeat(" ", 1<<20))

	_, failure := function.Place("a", slices.Repeat([][]byte{document}, 400))

	if failure == nil || failure.Index != 5 || failure.Error() != "it threw enough" {
		t.Errorf("got %+v", failure)
	}
}
