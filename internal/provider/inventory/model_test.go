package inventory

import (
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/provider/address"
)

var things = address.Address{
	TypeName: "thing",
	Parts:    []address.Part{{Attribute: "name"}, {Attribute: "format", Optional: true}},
}

func TestLabelsAreIdentifiersAndDiffer(t *testing.T) {
	found := [][]string{{"a+b", ""}, {"a/b", "{x}"}, {"a_b_2", ""}, {"7up", ""}, {"李", ""}, {"_users", ""}}
	var labels []string
	for _, object := range newObjects(things, found) {
		labels = append(labels, object.Label)
	}
	if want := []string{"a_b", "a_b_2", "a_b_2_2", "_7up", "unnamed", "users"}; !slices.Equal(labels, want) {
		t.Errorf("got %q, want %q", labels, want)
	}
}

func TestAnIDStaysTextInItsBlock(t *testing.T) {
	got := importBlocks(newObjects(things, [][]string{{"${a}\"\n", ""}}))
	if want := "import {\n  to = thing.a\n  id = \"$${a}\\\"\\n\"\n}\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
