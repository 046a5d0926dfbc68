package nameset

import (
	"slices"
	"testing"
)

func TestWithoutAndAmongSplitNamesInTheirOrder(t *testing.T) {
	names := []string{"c", "a", "d", "a", "b"}
	others := []string{"b", "x", "c"}

	if got := Without(names, others); !slices.Equal(got, []string{"a", "d", "a"}) {
		t.Errorf("Without gives %q", got)
	}
	if got := Among(names, others); !slices.Equal(got, []string{"c", "b"}) {
		t.Errorf("Among gives %q", got)
	}
	if got := Among(names, nil); len(got) > 0 {
		t.Errorf("Among nothing gives %q", got)
	}
	if !slices.Equal(names, []string{"c", "a", "d", "a", "b"}) {
		t.Errorf("the argument became %q", names)
	}
}

func TestAResultSharesNoMemoryWithItsArgument(t *testing.T) {
	names := []string{"a", "b"}

	Without(names, nil)[0] = "changed"
	Among(names, names)[1] = "changed"

	if !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("the argument became %q", names)
	}
}

func TestMatches(t *testing.T) {
	for pattern, want := range map[string]bool{
		"a/b+c(1)": true,
		"*":        true,
		"a*":       true,
		"a*c(*)":   true,
		"a/b":      false,
		"b*":       false,
		"a/b+c1":   false,
	} {
		if got := Matches([]string{"other", pattern}, "a/b+c(1)"); got != want {
			t.Errorf("%s: got %t", pattern, got)
		}
	}
}
