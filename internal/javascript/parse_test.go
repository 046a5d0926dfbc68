package javascript

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/jsonvalue"
)

func TestFormsThatServersAccept(t *testing.T) {
	for _, source := range []string{
		"function(doc){emit(1)}", "function (doc) { emit(1) };", "/* a */ function (doc) { emit(1) } // b", "doc => emit(1)",
		"function named(doc) { emit(doc?.a ?? 1) }", "(function (doc) { emit(1) })", "var one = 1;\nfunction helper() { return one }\nfunction (doc) { emit(helper()) }",
	} {
		function, err := ParseFunction(source)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if rows, err := function.Map(jsonvalue.NewObject(), jsonvalue.Value{}); err != nil || len(rows) != 1 || rows[0].Key.Text != "1" {
			t.Errorf("%s gives %v, %v", source, rows, err)
		}
	}
}

func TestErrorsGiveThePlace(t *testing.T) {
	for source, want := range map[string]string{
		"function (doc) { emit('é' 1) }": "line 1, column 27",
		"function (doc) {\n  if {}\n}":   "line 2, column 6",
		"emit(doc._id)":                  "must end with a function",
		"// nothing":                     "it is empty",
	} {
		if _, err := ParseFunction(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", source, err, want)
		}
	}
}

func TestInspection(t *testing.T) {
	for body, want := range map[string]string{
		`emit(new Date(doc.at), "Math.random()") // Date.now()`: "[] []",
		`emit(new Date(), Math["random"]())`:                    "[Math.random new Date()] []",
		`for each (var x in doc.a) emit(RegExp.$1)`:             "[] [RegExp.$1 for each]",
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
