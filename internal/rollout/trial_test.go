package rollout

import (
	"slices"
	"testing"

	"terraform-provider-cloudant/internal/javascript"
)

func TestOnlyWhatAMapRunsCountsAsAChange(t *testing.T) {
	live := document(t, `{"views":{"lib":{"m":"M"},"a":{"map":"A"},"b":{"map":"B"}}}`)
	for next, want := range map[string]struct{ changed, replaced []string }{
		`{"views":{"lib":{"m":"M"},"b":{"map":"B\r\n"},"a":{"map":"A","reduce":"_sum"}},"language":"javascript"}`: {},
		`{"views":{"lib":{"m":"M"},"a":{"map":"A2"},"c":{"map":"C"}}}`:                                            {changed: []string{"a", "c"}, replaced: []string{"a"}},
		`{"views":{"lib":{"m":"M2"},"a":{"map":"A"}}}`:                                                            {changed: []string{"a"}, replaced: []string{"a"}},
	} {
		if got := ChangedMaps(live, document(t, next)); !slices.Equal(got, want.changed) {
			t.Errorf("%s: changed %q", next, got)
		}
		if got := ReplacedMaps(live, document(t, next)); !slices.Equal(got, want.replaced) {
			t.Errorf("%s: replaced %q", next, got)
		}
	}
}

func TestAFindingCountsOnlyWhatGotWorse(t *testing.T) {
	rows := javascript.Trial{Rows: 2}
	nothing := javascript.Trial{}
	throws := javascript.Trial{Threw: "TypeError"}

	var got Finding
	got.add("always threw", throws, throws)
	got.add("mended", throws, rows)
	got.add("kept", rows, rows)
	got.add("never had rows", nothing, nothing)
	if got.IsNotable() {
		t.Errorf("nothing got worse, and got %+v", got)
	}

	got.add("of another type", nothing, throws)
	got.add("broken", rows, throws)
	got.add("left out", rows, nothing)
	want := Finding{
		Threw:    2,
		Broke:    1,
		Thrown:   "TypeError",
		ThrownOn: "broken",
		HadRows:  3,
		Silent:   1,
		SilentOn: "left out",
		Emitted:  2,
	}
	if got != want {
		t.Errorf("got %+v", got)
	}
}
