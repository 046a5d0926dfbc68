package javascript

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv/expect"
)

func transformWith(t *testing.T, body string, documents ...string) ([][]Output, *CallError) {
	t.Helper()
	function, err := ParseFunction("function (doc, source, conflicts) { " + body + " }")
	expect.NoError(t, err)
	var texts [][]byte
	for _, revisions := range documents {
		texts = append(texts, []byte("["+revisions+"]"))
	}
	return function.Transform("old", texts)
}

func describeOutputs(outputs []Output) string {
	var parts []string
	for _, made := range outputs {
		for _, name := range []*string{made.Database, made.ID} {
			if name != nil {
				parts = append(parts, *name)
			}
		}
		parts = append(parts, string(made.Fields)+string(made.Stubs))
	}
	return strings.Join(parts, " ")
}

func TestTransform(t *testing.T) {
	const revisions = `{"_id":"a","_rev":"2-b","n":1,"_attachments":{"f":{"stub":true}}},{"n":2},{"n":3}`
	for body, want := range map[string]string{
		`return null;`:          ``,
		`return [];`:            ``,
		`doc.n++; return [{}];`: `{"n":2}{"f":{"stub":true}}`,
		`return [{ doc: {} }, { id: source, database: "x", doc: { _id: "old" } }];`:   `{} x old {}`,
		`return [{ doc: { lost: conflicts.map(loser => loser.n) } }];`:                `{"lost":[2,3]}`,
		`return [{ doc: { a: undefined, b: [undefined], c: new Date(0) } }];`:         `{"b":[null],"c":"1970-01-01T00:00:00.000Z"}`,
		`return [{ doc: { ...doc, _attachments: undefined, _deleted: undefined } }];`: `{"n":1}`,
	} {
		got, failure := transformWith(t, body, revisions)
		if failure != nil || describeOutputs(got[0]) != want {
			t.Errorf("%s: got %+v, %v", body, got, failure)
		}
	}
}

func TestWhatIsPassedOnStaysAsItWas(t *testing.T) {
	for _, fields := range []string{
		`{"a":9007199254740992,"b":9007199254740993,"c":[-123456789012345678901234567890]}`,
		`{"price":1.0,"count":1,"rates":[2.0,0.1,1.0e+21,5.0e-324]}`,
		`{"z":"<é😀\"\\\n>","a":{"__proto__":{"_x":null},"toJSON":true},"":[[],{}]}`,
	} {
		got, failure := transformWith(t, `return [{ doc: Object.assign({}, doc) }];`, fields)
		if failure != nil || describeOutputs(got[0]) != fields {
			t.Errorf("%s: got %s, %v", fields, describeOutputs(slices.Concat(got...)), failure)
		}
	}
}

func TestALargeIntegerKeepsItsDigitsInAnID(t *testing.T) {
	got, failure := transformWith(t, `return [{ id: "order-" + doc.n, doc: { moved: doc.n } }];`, `{"n":9007199254740993}`)
	expect.Equal(t, failure == nil, true)
	expect.Equal(t, describeOutputs(got[0]), `order-9007199254740993 {"moved":9007199254740993}`)
}

func TestTransformNamesTheDocumentAndTheCause(t *testing.T) {
	for body, want := range map[string]string{
		`return;`:                                                "returned nothing",
		`return doc;`:                                            "did not return a list",
		`return [doc];`:                                          "a key other than id, database and doc",
		`return [{}, null];`:                                     "output number 2 is not a plain object",
		`return [{ body: doc }];`:                                `the key "body"`,
		`return [{ id: doc.absent }];`:                           "id that is not a string",
		`return [{ doc: doc.secret }];`:                          "doc that is not a plain object",
		`return [{ doc: { _deleted: true } }];`:                  `the field "_deleted"`,
		`return [{ doc: { ["_" + doc.secret]: 1 } }];`:           "a field whose name starts with an underscore",
		`doc._id = doc.secret; return [{}];`:                     "an _id that is neither",
		`return [{ doc: { n: doc.absent + 1 } }];`:               "NaN",
		`return [{ doc: { n: new Map() } }];`:                    "a Map",
		`return [{ doc: { n: () => 1 } }];`:                      "a function",
		`return [{ doc: { n: Symbol() } }];`:                     "a symbol",
		`return [{ doc: { n: new Date(doc.absent) } }];`:         "invalid date",
		`doc.self = doc; return [{}];`:                           "holds itself",
		`return [{ doc: { n: "x".repeat(1 << 20) } }];`:          "over 1 MB",
		`return [{ doc: { n: new Array(1e9) } }];`:               "over 1 MB",
		`return Array(10001).fill({});`:                          "10001 outputs, and the limit for one document is 10000",
		`return Array(9).fill({ doc: { n: "x".repeat(9e5) } });`: "more than 8000000 bytes",
		`return [{ doc: { n: doc.big + 1 } }];`:                  "BigInt",
		`return [{ doc: { n: Date.now() } }];`:                   "reads the clock",
		`return [{ doc: { get n() { throw doc.secret; } } }];`:   "threw a value that is left out",
	} {
		_, failure := transformWith(t, `if (!doc.secret) return null; `+body,
			`{}`, `{"_id":"a","secret":"hunter2","big":9007199254740993}`, `{}`)
		if failure == nil || failure.Index != 1 || !strings.Contains(failure.Error(), want) {
			t.Errorf("%s: got %+v, want %q at 1", body, failure, want)
		} else if strings.Contains(failure.Error(), "hunter2") {
			t.Errorf("%s: %v shows the document", body, failure)
		}
	}
}

func TestTransformStopsOnceItHasMuchToReturn(t *testing.T) {
	got, failure := transformWith(t, `return [{ doc: { n: "x".repeat(600000) } }];`, slices.Repeat([]string{`{}`}, 50)...)
	expect.Equal(t, failure == nil, true)
	expect.Equal(t, len(got), 2)
}

func TestAPlaceThatEditsItsDocumentIsSeen(t *testing.T) {
	function, err := ParseFunction(`function (doc) { var items = doc.items; items.pop(); return {}; }`)
	expect.NoError(t, err)
	edited, failure := function.Edits("old", [][]byte{[]byte(`{"items":[]}`), []byte(`{"items":[1]}`)})
	expect.Equal(t, fmt.Sprint(edited, failure == nil), "[false true] true")
}
