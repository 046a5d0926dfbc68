package javascript

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

func TestFormsThatGiveAFunction(t *testing.T) {
	for _, source := range []string{
		"function(doc){emit(1)}", "function (doc) { emit(1) };", "/* a */ function (doc) { emit(1) } // b", "doc => emit(1)",
		"function named(doc) { emit(doc?.a ?? 1) }", "(function (doc) { emit(1) })", "var one = 1;\nfunction helper() { return one }\nfunction (doc) { emit(helper()) }",
		"function (doc) { emit(one) }; var one = 1;", "function (doc) { emit(one()) }\nfunction one() { return 1 }",
		"(function (doc) { emit(one()) });\nfunction one() { return 1 }",
	} {
		function, err := ParseFunction(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		mapped, err := function.Map([]jsonvalue.Value{jsonvalue.NewObject()}, jsonvalue.Value{})
		if err != nil || fmt.Sprint(mapped) != "[{[{ 1 null}] }]" {
			t.Errorf("%s gives %v, %v", source, mapped, err)
		}
	}
}

func TestErrorsGiveThePlace(t *testing.T) {
	for source, want := range map[string]string{
		"function (doc) { emit('é' 1) }": "line 1, column 27",
		"function (doc) {\n  if {}\n}":   "line 2, column 6",
		"emit(doc._id)":                  "must end with a function",
		"function (doc) {} if (x) a":     "must end with a function",
		"limit = 3":                      "must end with a function",
		"// nothing":                     "it is empty",
	} {
		if _, err := ParseFunction(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", source, err, want)
		}
	}
}

func TestInspection(t *testing.T) {
	for body, want := range map[string]string{
		`emit(new Date(doc.at), "Math.random()") // Date.now()`:                                    "[] []",
		`emit(new Date(), Math["random"]())`:                                                       "[Math.random new Date()] []",
		`for each (var x in doc.a) emit(RegExp.$1)`:                                                "[] [RegExp.$1]",
		`emit(RegExp.lastMatch, RegExp["$&"])`:                                                     "[] [RegExp.$& RegExp.lastMatch]",
		`emit(String.substring(doc.a, 1), Array.sort(doc.b))`:                                      "[] [Array.sort String.substring]",
		`emit(String.fromCharCode(65), Array.from(doc.a), Array.isArray(doc), doc.a.substring(1))`: "[] []",
		`emit(uneval(doc), new XML("<a/>"))`:                                                       "[] [XML uneval]",
		`function uneval() {} String.trim = String.trim || uneval; uneval(String.trim(doc))`:       "[] []",
		`emit(doc.a.normalize().localeCompare(""), new Uint8Array(1))`:                             "[] [Uint8Array localeCompare normalize]",
		`emit(doc.toSource ? doc.toSource() : doc.normalize)`:                                      "[] []",
		`emit(/a/(doc.a))`: "[] [a regular expression called as a function]",
		`var found = new RegExp("a"); emit(found(doc.a))`:                                   "[] [a regular expression called as a function]",
		`var found = /a/; emit(found.exec(doc.a)); doc.b.map(function (found) { found() })`: "[] []",
	} {
		function, err := ParseFunction("function (doc) {" + body + "\n}")
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(function.Nondeterminism(), function.DroppedFeatures()); got != want {
			t.Errorf("%s gives %s, want %s", body, got, want)
		}
	}
}

func TestALineBreakAfterTheKeywordIsDropped(t *testing.T) {
	for source, want := range map[string]int{
		"function\n(doc) {}":                    1,
		"function (doc)\n{ (function\n() {}) }": 0,
	} {
		function, err := ParseFunction(source)
		if err != nil || len(function.DroppedFeatures()) != want {
			t.Errorf("%q gives %q, %v", source, function.DroppedFeatures(), err)
		}
	}
}

func TestFormsThatNoServerCompiles(t *testing.T) {
	for source, want := range map[string]string{
		"function validate(doc) {}":                     "leave out the name validate",
		"var a = 1;\nfunction map(doc) {};":             "leave out the name map",
		"module.exports = function (doc) {}":            "written as a module",
		"exports.map = function (doc) {}":               "written as a module",
		"function (doc) { for each (var a in doc) {} }": "it uses for each",
		"function (doc) {\n let a;\n const a = 1 }":     "line 3: Identifier 'a' has already been declared",
		"function (doc) { let doc }":                    "already been declared",
		"function (doc) { /(a/.test(doc) }":             "line 1: the brackets of a regular expression",
		"function (doc) { /^[a-z_-.]+$/.test(doc) }":    "a range in a regular expression runs backwards",
		"function (doc) { a() }\nfunction a() {}":       "the helper a comes after it",
		"function (doc) { /a)/.test(doc) }":             "the brackets of a regular expression",

		`function (doc) { /[\w-.][+-\s][a-z_.-]/.test(doc) }`:                             "",
		"(function (doc) { a() });\nfunction a() {}":                                      "",
		"function map(doc) {}; map":                                                       "",
		"var module = {}; module.exports = function (doc) {}":                             "",
		"function (doc) { const a = doc?.a ?? 1n; { let a } }":                            "",
		"function (doc) { let a; try {} catch (e) { var e } }":                            "",
		"function (doc) { let a; { function b() {} function b() {} } var b }":             "",
		`function (doc) { /(?<n>a)(?<=a)\k<n>[(]\p{L}/du; /[[a]--[(]]/v; /(?!a)(?i:b)/ }`: "",
		`function (doc) { /[^](a)[]\([)(][a-z-[(]\/[[:(:]]/.test(doc) }`:                  "",
		"function (doc) { const a = 7n ** 99999999999n }":                                 "",
	} {
		function, err := ParseFunction(source)
		if err == nil {
			err = function.CheckForServers()
		}
		if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%q gives %v, want %q", source, err, want)
		}
	}
}
