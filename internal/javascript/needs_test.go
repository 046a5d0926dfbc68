package javascript

import (
	"fmt"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

func parsedBody(t *testing.T, body string) Function {
	t.Helper()
	function, err := ParseFunction("function (doc) {" + body + "\n}")
	if err != nil {
		t.Fatal(err)
	}
	return function
}

func TestNeeds(t *testing.T) {
	for body, want := range map[string]string{
		`emit(doc.a, sum(doc.b), arguments.length)`:        "[]",
		`doc.a.normalize(); doc.b["trim"](); doc.c?.at(0)`: "[at normalize trim]",
		`String.prototype.normalize.call(doc.a)`:           "[String String.prototype call normalize]",
		`new Intl.Collator(); doc instanceof Promise`:      "[Intl Intl.Collator Promise]",
		`helper(doc); dco.a`:                               "[dco helper]",
		`emit(RegExp.$1 || "none", doc.a.map(RegExp))`:     "[RegExp.$1 map]",
		`new RegExp("[z-a]", "u"); RegExp(doc.a); /a/g`:    "[RegExp the regular expression /[z-a]/u the regular expression /a/g]",
		`eval(doc.a)`: "[eval]",
		`function normalize(s) { return s.normalize() } normalize(doc)`: "[normalize]",
		`var o = { normalize: s => s.trim().normalize() }`:              "[normalize trim]",

		// What it defines.
		`var { a, b: [c], ...d } = doc; for (e in doc) a(c(d(e.f)))`:                "[]",
		`try {} catch (problem) { problem.a } class B { c() {} } new B().c()`:       "[]",
		`var o = { normalize(n) { return n && this.normalize(n - 1) } }`:            "[]",
		`String.prototype.normalize = function () { return this }; doc.normalize()`: "[String String.prototype]",
		`var o = {}; o["is" + doc.a] = doc.b; o.isText(); doc.c.normalize()`:        "[normalize]",
		`with (doc) { total.a }`: "[]",

		// What it tests for.
		`if (doc.a.normalize) doc.a.normalize()`:              "[]",
		`doc.a.normalize?.()`:                                 "[]",
		`typeof Promise !== "undefined" && new Promise(doc)`:  "[]",
		`emit(Object.groupBy ? Object.groupBy(doc.a) : null)`: "[Object]",
	} {
		if got := fmt.Sprint(parsedBody(t, body).Needs()); got != want {
			t.Errorf("%s\n got %s\nwant %s", body, got, want)
		}
	}
}

func TestAModuleMayDefineWhatAFunctionCalls(t *testing.T) {
	function := parsedBody(t, `require("lib/text").normalize(doc.a).localeCompare(doc.b).shout()`)
	module, err := ParseModule(`exports.normalize = function (text) { setTimeout(text); return new Proxy(text) }`)
	if err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(function.Needs(module), module.Needs(function.Source)); got != "[localeCompare] [Proxy]" {
		t.Errorf("got %s", got)
	}
}

func TestAnEngineAnswersAQuestion(t *testing.T) {
	needs := parsedBody(t, `new Proxy(doc.a.normalize().trim(), [].keys().next(), Math.max(Math.nope, /a/, RegExp("(")))`).Needs()
	question, err := ParseFunction(Question(needs))
	if err != nil {
		t.Fatal(err)
	}
	if found := Lacking(needs, Question(needs)); found != nil {
		t.Errorf("the question answers itself, with %s", found)
	}
	for want, function := range map[string]Function{
		"[the regular expression /(/ Math.nope]":                 question,
		"[the regular expression /(/ Math.nope Proxy normalize]": question.AsInQuickJS(),
	} {
		_, err := function.Map([]jsonvalue.Value{jsonvalue.NewObject()}, jsonvalue.Value{})
		if got := fmt.Sprint(Lacking(needs, fmt.Sprint(err))); got != want {
			t.Errorf("got %s from %v, want %s", got, err, want)
		}
	}
}

func TestAFunctionRunsAsInQuickJS(t *testing.T) {
	for body, want := range map[string]string{
		`emit(typeof "".normalize, typeof "".localeCompare)`:     `[{[{ "undefined" "undefined"}] }]`,
		`emit(typeof Promise, typeof Uint8Array)`:                `[{[{ "undefined" "undefined"}] }]`,
		`emit(1, { name: "a", message: "b", stack: 1, c: "d" })`: `[{[{ 1 {"error":"a","message":"b"}}] }]`,
		`emit(1, { name: "a", message: "b" })`:                   `[{[{ 1 {"name":"a","message":"b"}}] }]`,
	} {
		mapped, err := parsedBody(t, body).AsInQuickJS().Map([]jsonvalue.Value{jsonvalue.NewObject()}, jsonvalue.Value{})
		if got := fmt.Sprint(mapped); err != nil || got != want {
			t.Errorf("%s gives %s, %v", body, got, err)
		}
	}
}
