package diagnose

import (
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/provider/modeltest"
)

func TestNoErrorIsNoDiagnostic(t *testing.T) {
	var diags diag.Diagnostics
	diags.Append(Failure("Cannot read", nil), Invalid(path.Root("name"), nil))
	modeltest.ExpectNone(t, diags)
	if failure := InvalidArgument(0, nil); failure != nil {
		t.Error(failure)
	}
}

func TestAnInvalidAttributeIsNamedByItsWholePath(t *testing.T) {
	at := path.Root("views").AtMapKey("v").AtName("map")
	modeltest.Expect(t, `Error at views["v"].map: Invalid views["v"].map: It is empty.`,
		Invalid(at, errors.New("it is empty")))
}

func TestASentenceLeavesNamesAndCommandsAsTheyAre(t *testing.T) {
	for text, want := range map[string]string{
		"it is empty":               "It is empty.",
		"it is empty.":              "It is empty.",
		"did you mean _sum?":        "Did you mean _sum?",
		"on_expiry is not set":      "on_expiry is not set.",
		`"orders" exists`:           `"orders" exists.`,
		"état is a name":            "état is a name.",
		"repeat it:\n\n  curl -X a": "Repeat it:\n\n  curl -X a",
	} {
		if got := Sentence(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestALongListCountsTheRest(t *testing.T) {
	for items, want := range map[string]string{
		"a b c d e f g h":     "a, b, c, d, e, f, g, h",
		"a b c d e f g h i j": "a, b, c, d, e, f, g, h and 2 more",
	} {
		if got := List(strings.Fields(items)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDocumentCountsAreSortedByName(t *testing.T) {
	got := DocumentCounts(map[string]int64{"c": 0, "a": 2, "b": 1})
	if got != "a (2 documents), b (1 document), c (0 documents)" {
		t.Error(got)
	}
}
