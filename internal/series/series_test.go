package series

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "500"), flag.Set("rapid.nofailfile", "true")); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

func anyPeriod(t *rapid.T) Period { return Period(rapid.SampledFrom(Periods).Draw(t, "period")) }

// anyTime favours the days around New Year and the end of February.
func anyTime(t *rapid.T) time.Time {
	month := rapid.SampledFrom([]time.Month{1, 1, 3, 3, 7, 10}).Draw(t, "month")
	zone := time.FixedZone("", 3600*rapid.IntRange(-12, 14).Draw(t, "zone"))
	return time.Date(rapid.IntRange(1900, 2400).Draw(t, "year"), month, rapid.IntRange(-8, 70).Draw(t, "day"), rapid.IntRange(0, 23).Draw(t, "hour"), 0, 0, 0, zone)
}

func named(t rapid.TB, prefix string, period Period) Naming {
	naming, err := NewNaming(prefix, period, "")
	if err != nil {
		t.Fatal(err)
	}
	return naming
}

func TestNamesAgreeWithTheStandardLibraryAndParseBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		period, at := anyPeriod(t), anyTime(t)
		naming, box, utc := named(t, "e", period), period.Box(at), at.UTC()
		weekYear, week := utc.ISOWeek()
		want := "e_" + map[Period]string{
			Day: utc.Format("2006_01_02"), Week: fmt.Sprintf("%d_w%02d", weekYear, week), Month: utc.Format("2006_01"),
			Quarter: fmt.Sprintf("%d_q%d", utc.Year(), (utc.Month()-1)/3+1), Year: utc.Format("2006"),
		}[period]
		if parsed, ok := naming.Parse(want); naming.Name(box) != want || !ok || parsed != box {
			t.Fatalf("%s is named %s, and %s parses to %d, not %d", at, naming.Name(box), want, parsed, box)
		}
		if at.Before(period.Start(box)) || !at.Before(period.Start(box+1)) || naming.Name(box+1) <= want {
			t.Fatalf("%s is outside its period, or the next does not sort after it", at)
		}
	})
}

func TestOnePrefixThatBeginsAnotherSharesNoMember(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ours := named(t, "e", anyPeriod(t))
		theirs := named(t, rapid.StringMatching(`e[a-z_.0-9]{0,3}`).Draw(t, "prefix"), anyPeriod(t))
		name := theirs.Name(theirs.Period.Box(anyTime(t)))
		if _, ok := ours.Parse(name); ok != (ours.String() == theirs.String()) {
			t.Fatalf("%s and %s disagree about %s", ours, theirs, name)
		}
	})
}

func TestDatesThatDoNotExistAreNotMembers(t *testing.T) {
	for name, period := range map[string]Period{"e_2023_02_29": Day, "e_2100_02_29": Day, "e_2021_w53": Week, "e_2021_w00": Week, "e_2021_13": Month, "e_2021_q5": Quarter} {
		if _, ok := named(t, "e", period).Parse(name); ok {
			t.Errorf("%s parses", name)
		}
	}
}

func FuzzNameFormat(f *testing.F) {
	f.Add("events", "{prefix}-{yyyy}{mm}", "events-202401")
	f.Add("{mm}", "{prefix}{yyyy}(.*){mm}", "x")
	f.Fuzz(func(t *testing.T, prefix, format, name string) {
		naming, err := NewNaming(prefix, Month, format)
		if err != nil {
			return
		}
		if box, ok := naming.Parse(name); ok && naming.Name(box) != name {
			t.Fatalf("%q parses, but is named %q", name, naming.Name(box))
		}
		if box, ok := naming.Parse(naming.Name(24300)); !ok || box != 24300 {
			t.Fatalf("%q does not parse back", naming.Name(24300))
		}
	})
}
