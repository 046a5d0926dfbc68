package javascript

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// runMap runs the body of a map function on a small document, with one module.
func runMap(t *testing.T, body string) ([]Row, error) {
	t.Helper()
	function, err := ParseFunction("function (doc) { " + body + " }")
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonvalue.Parse(`{"_id":"a","items":[3,4]}`)
	if err != nil {
		t.Fatal(err)
	}
	lib := jsonvalue.From(map[string]any{
		"tax":  "exports.rate = require('./eu/rates').standard; // per cent",
		"half": "module.exports = 10",
		"eu":   map[string]string{"rates": "exports.standard = require('../half') + require('views/lib/half')"},
	})
	mapped, err := function.Map([]jsonvalue.Value{document}, lib)
	switch {
	case err != nil:
		return nil, err
	case mapped[0].Threw != "":
		return nil, errors.New("it threw " + mapped[0].Threw)
	default:
		return mapped[0].Rows, nil
	}
}

func TestMapRunsAsOnAServer(t *testing.T) {
	for body, want := range map[string]string{
		`emit("z", 1); emit("a", { b: 2 })`:    `[{ "z" 1} { "a" {"b":2}}]`,
		`emit(doc.missing)`:                    `[{ null null}]`,
		`log("seen")`:                          `[]`,
		`emit(isArray(doc.items), sum([3,4]))`: `[{ true 7}]`,
		`emit(require("views/lib/tax").rate)`:  `[{ 20 null}]`,
		`doc.items[0] = 9; emit(doc.items)`:    `[{ [3,4] null}]`,
	} {
		rows, err := runMap(t, body)
		if got := fmt.Sprint(rows); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", body, got, err, want)
		}
	}
}

func TestMapFailuresNameTheCause(t *testing.T) {
	for body, want := range map[string]string{
		`emit(doc.a.b)`:                         "it threw TypeError",
		`throw { forbidden: "no" }`:             `it threw {"forbidden":"no"}`,
		`require("views/lib/other")`:            "no module views/lib/other",
		`require("./tax")`:                      "no module ./tax",
		`(function again() { again() })()`:      "runaway recursion",
		`for each (var x in doc.items) emit(x)`: "it uses for each",
	} {
		if _, err := runMap(t, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", body, err, want)
		}
	}
}

func TestLimitsStopAFunctionAndNotTheNextOne(t *testing.T) {
	for body, want := range map[string]string{
		`"x".repeat(2 ** 34)`: "more than 256 MiB",
		`var all = []; for (;;) all.push(new ArrayBuffer(1e7))`:                            "more than 256 MiB",
		`for (var i = 0; i < 20001; i++) emit(i)`:                                          "more than 20000 rows",
		`emit(1, new Array(100000).fill(0))`:                                               "more than 100000 JSON values",
		`for (var a = [], i = 0; i < 190; i++) a = [a]; for (i = 0; i < 100; i++) emit(a)`: "more than 100000 JSON values",
		`var a = []; for (var i = 0; i < 300; i++) a = [a]; emit(a)`:                       "nested more than 200",
		`var a = []; a.push(a); a.flat(Infinity)`:                                          "nested too deeply",
	} {
		if _, err := runMap(t, body); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", body, err, want)
		}
		if rows, err := runMap(t, `emit(1)`); err != nil || len(rows) != 1 {
			t.Errorf("after %s, the next function gives %v, %v", body, rows, err)
		}
	}
}

func TestGarbageDoesNotCountAsMemory(t *testing.T) {
	if _, err := runMap(t, `var s = "x".repeat(4e6); for (var i = 0; i < 100; i++) s + i`); err != nil {
		t.Error(err)
	}
}

func TestAnEndlessLoopIsStopped(t *testing.T) {
	for _, body := range []string{`for (;;);`, `/(?=(a+)+b)/.test("a".repeat(60))`} {
		function, err := ParseFunction("function () { " + body + " }")
		if err != nil {
			t.Fatal(err)
		}
		if _, err := function.Probe([]Stages{{}}); err == nil || !strings.Contains(err.Error(), "still running") {
			t.Errorf("%s gives %v", body, err)
		}
	}
}

func TestReduceGetsHalvesAndThenTheirResults(t *testing.T) {
	function, err := ParseFunction("function (keys, values, rereduce) { return [keys, values, rereduce] }")
	if err != nil {
		t.Fatal(err)
	}
	key := jsonvalue.NewString("k")
	got, err := function.Reduce([][]Row{{
		{ID: "a", Key: key, Value: jsonvalue.From(5)},
		{ID: "b", Key: key, Value: jsonvalue.From(6)},
	}})
	const want = `[[null,[[[["k","a"]],[5],false],[[["k","b"]],[6],false]],true]]`
	if err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
