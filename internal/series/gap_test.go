package series

import (
	"testing"
	"time"
)

func TestStrftime(t *testing.T) {
	for period, want := range map[Period]string{
		Day:     "e_%Y_%m_%d",
		Week:    "e_%G_w%V",
		Month:   "e_%Y_%m",
		Year:    "e_%Y",
		Quarter: "",
	} {
		naming, err := NewNaming("e", period, "")
		if err != nil {
			t.Fatal(err)
		}
		if got, exists := naming.Strftime(); exists != (want != "") || exists && got != want {
			t.Errorf("%s gives %q, %t", period, got, exists)
		}
	}
}

func TestUncoveredSince(t *testing.T) {
	naming, err := NewNaming("e", Month, "")
	if err != nil {
		t.Fatal(err)
	}
	startOf := func(month time.Month) time.Time { return time.Date(2020, month, 1, 0, 0, 0, 0, time.UTC) }
	for name, test := range map[string]struct {
		now, covered time.Month
		strangers    []string
		want         time.Month
	}{
		"in its last period":                   {now: 7, covered: 8},
		"just run out":                         {now: 8, covered: 8, want: 8},
		"months later":                         {now: 12, covered: 8, want: 8},
		"the application made a past month":    {now: 12, covered: 8, strangers: []string{"e_2020_08"}, want: 9},
		"the application made the present one": {now: 12, covered: 8, strangers: []string{"e_2020_12"}},
		"the present one was made and is gone": {now: 8, covered: 10},
	} {
		seen := Observation{Now: startOf(test.now), Covered: startOf(test.covered), Strangers: test.strangers}
		since, hasRunOut := naming.UncoveredSince([]string{"e_2020_06", "e_2020_07"}, seen)
		if hasRunOut != (test.want != 0) || hasRunOut && !since.Equal(startOf(test.want)) {
			t.Errorf("%s: got %s, %t", name, since, hasRunOut)
		}
	}
}
