package policy

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-cloudant/internal/series"
)

var newYear = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

func names(prefix string, count int) (all []string) {
	for n := range count {
		all = append(all, fmt.Sprint(prefix, "_", n))
	}
	return all
}

func tallyOf(existing []string, limit, serverCap int64) *Tally {
	tally := NewTally(limit)
	tally.Count(existing, serverCap)
	return tally
}

// newSeries has its first two members. A negative retain stands for none.
func newSeries(prefix string, period series.Period, retain int) TallyEntry {
	schedule := series.Schedule{Naming: series.Naming{Period: period}, Ahead: 1, OnExpiry: series.Archive}
	if retain >= 0 {
		schedule.Retain = &retain
	}
	return TallyEntry{
		Key:     prefix,
		Creates: names(prefix, 2),
		Outlook: &Outlook{Prefix: prefix, Schedule: schedule, Now: newYear, Members: 2, IsNew: true},
	}
}

// roll adds one member to a daily series that has so many.
func roll(prefix string, retain, members int) TallyEntry {
	entry := newSeries(prefix, series.Day, retain)
	entry.Creates = []string{prefix + "_next"}
	entry.IsRoll = true
	entry.Outlook.Members = members + 1
	entry.Outlook.IsNew = false
	return entry
}

func expectMessage(t *testing.T, v *Violation, want string) {
	t.Helper()
	if (v == nil) != (want == "") || v != nil && !strings.HasSuffix(v.Message, want) {
		t.Errorf("\n got %+v\nwant %s", v, want)
	}
}

func TestANewSeriesIsJudgedByWhereItIsGoing(t *testing.T) {
	released := newSeries("events", series.Day, 30)
	released.Outlook.Schedule.OnExpiry = series.Release
	for _, test := range []struct {
		entries []TallyEntry
		want    string
	}{
		{[]TallyEntry{newSeries("events", series.Month, -1)}, ""},
		{[]TallyEntry{newSeries("events", series.Day, 400)}, ""},
		{[]TallyEntry{newSeries("events", series.Day, 498)}, ""},
		{[]TallyEntry{newSeries("events", series.Day, 730)},
			`it reaches 732, and passes the limit in May 2027. The series "events" grows to 732 databases. ` +
				`It would fit with retain = 498, or with period = "week" and retain = 105.`},
		{[]TallyEntry{newSeries("clicks", series.Day, 365), newSeries("events", series.Day, 365)},
			`passes the limit in September 2026. The series "events" grows to 367 databases. ` +
				`It would fit with retain = 131, or with period = "week" and retain = 53.`},
		{[]TallyEntry{newSeries("events", series.Day, -1)},
			`the 1828 databases that it has in 5 years. It would fit with retain = 498 and on_expiry = "archive", or with period = "week".`},
		{[]TallyEntry{released}, `It would fit with retain = 498 and on_expiry = "archive", or with period = "week" and retain = 5.`},
		{[]TallyEntry{{Unnamed: 498}, newSeries("events", series.Year, 9999)}, `passes the limit in January 2027. The series "events" grows to 10001 databases.`},
	} {
		tally := tallyOf(nil, 500, 0)
		var last Verdict
		for _, entry := range test.entries {
			last = tally.Record(entry)
		}
		expectMessage(t, last.OverLimit, test.want)
	}
}

func TestAnAccountThatIsOverTheLimitAtOnceIsGivenNoMonth(t *testing.T) {
	verdict := tallyOf(names("old", 499), 500, 0).Record(newSeries("events", series.Day, 30))
	expectMessage(t, verdict.OverLimit, `which makes 501; the limit is 500. As its series grow, it reaches 531. The series "events" grows to 32 databases.`)
}

func TestTheForecastKeepsToALowerCapOfTheServer(t *testing.T) {
	verdict := tallyOf(nil, 500, 200).Record(newSeries("events", series.Day, 400))
	expectMessage(t, verdict.OverCap, "")
	expectMessage(t, verdict.OverLimit, `retain = 198, or with period = "week" and retain = 58.`)
}

func TestOnlyTheServersCapRefusesARoll(t *testing.T) {
	existing := names("events", 500)
	verdict := tallyOf(existing, 500, 0).Record(roll("events", 730, 500))
	expectMessage(t, verdict.OverLimit, "")
	expectMessage(t, verdict.RollsOverLimit, "It would fit with retain = 498.")

	expectMessage(t, tallyOf(existing, 500, 500).Record(roll("events", 730, 500)).OverCap, "the server's own cap is 500.")

	waived := roll("events", 730, 500)
	waived.WaivesLimit = true
	expectMessage(t, tallyOf(existing, 500, 0).Record(waived).RollsOverLimit, "")
}

func TestASteadySeriesAtTheLimitIsQuietWhetherItExpiresOrNot(t *testing.T) {
	existing := names("events", 500)
	expiring := roll("events", 498, 499)
	expiring.Deletes = existing[:1]
	for _, entry := range []TallyEntry{expiring, roll("events", 498, 500)} {
		verdict := tallyOf(existing, 500, 0).Record(entry)
		expectMessage(t, verdict.OverLimit, "")
		expectMessage(t, verdict.RollsOverLimit, "")
	}
}

func TestALaterListingAddsOnlyWhatOthersHaveCreated(t *testing.T) {
	tally := tallyOf([]string{"old", "gone"}, 10, 0)
	tally.Record(TallyEntry{Key: "own", Creates: []string{"own"}})
	tally.Deleted("gone")
	tally.Count([]string{"_users", "old", "gone", "own", "theirs"}, 0)
	if room := tally.Room(); room != 7 {
		t.Errorf("there is room for %d", room)
	}
}

func TestADatabaseThatThisRunDeletedMayComeBack(t *testing.T) {
	existing := familyCase{pattern: "orders_*", count: 12, part: uuid("-")}.names(1)
	tally := tallyOf(existing, 5, 0)
	tally.Record(TallyEntry{Unnamed: 3, WaivesLimit: true})
	tally.Deleted(existing[0])
	for range 2 {
		if verdict := tally.Record(TallyEntry{Key: existing[0], Creates: existing[:1]}); verdict != (Verdict{}) {
			t.Errorf("%+v", verdict)
		}
	}
}

func TestTheLimitDependsOnNeitherOrderNorRepetition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	failures := 0
	for range 3000 {
		existing := names("old", random.IntN(8))
		limit := random.IntN(20)
		var entries []TallyEntry
		forecast := len(existing)
		isRaised := false
		for _, key := range names("resource", random.IntN(5)) {
			entry := TallyEntry{
				Key:         key,
				Creates:     names(key, random.IntN(4)),
				Deletes:     existing[:random.IntN(len(existing)+1)/3],
				WaivesLimit: random.IntN(3) == 0,
			}
			growth := len(entry.Creates) - len(entry.Deletes)
			if random.IntN(2) == 0 {
				retain := random.IntN(6)
				entry.Outlook = newSeries(key, series.Day, retain).Outlook
				entry.Outlook.Members = 2 + random.IntN(4)
				entry.IsRoll = random.IntN(2) == 0
				growth += retain + 2 - entry.Outlook.Members
			}
			forecast += max(0, growth)
			isRaised = isRaised || growth > 0 && !entry.WaivesLimit && !entry.IsRoll
			entries = append(entries, entry, entry)
		}
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })

		tally := NewTally(int64(limit))
		fails := false
		for _, entry := range entries {
			if !entry.IsIdle() {
				tally.Count(append(existing, "_users"), 0)
			}
			fails = tally.Record(entry).OverLimit != nil || fails
		}
		if want := isRaised && forecast > limit; fails != want {
			t.Fatalf("%d databases, a limit of %d and %+v: fails is %t", len(existing), limit, entries, fails)
		}
		if fails {
			failures++
		}
	}
	if failures < 300 {
		t.Errorf("only %d plans failed", failures)
	}
}

// Each database exists or is new, has a waiver or not, and gets the shared design, its own, or both.
func TestFamiliesDependOnNeitherOrderNorRepetition(t *testing.T) {
	kinds := []struct {
		familyCase
		size        int
		needsDesign bool
	}{
		{familyCase{pattern: "orders_*", part: uuid("-")}, NamedFamilySize, false},
		{familyCase{pattern: "customer-*", part: listed(germanFirms)}, NamedFamilySize, false},
		{familyCase{pattern: "orders_*", part: listed(germanFirms + " acme globex initech")}, DesignFamilySize, true},
	}
	random := rand.New(rand.NewPCG(2, 2))
	failures := 0
	const runs = 600
	for seed := range uint64(runs) {
		kind := kinds[random.IntN(len(kinds))]
		kind.count = kind.size - 1 + random.IntN(4)
		var existing []string
		var steps []func(*Tally) *Violation
		members := 0
		offends := false
		for _, name := range kind.names(seed) {
			isNew := random.IntN(5) == 0
			waived := random.IntN(2) == 0
			design := Design{Database: name, Signature: same, WaivesFamily: random.IntN(4) == 0}
			if random.IntN(30) == 0 {
				design.Signature = name
			}
			if design.Signature == same || !kind.needsDesign {
				members++
				isCovered := waived || kind.needsDesign && design.WaivesFamily
				offends = offends || isNew && !isCovered
			}
			steps = append(steps, func(l *Tally) *Violation { return l.RecordDesign(design) })
			if !isNew {
				existing = append(existing, name)
				continue
			}
			steps = append(steps, func(l *Tally) *Violation {
				l.Count(existing, 0)
				return l.Record(TallyEntry{Key: name, Creates: []string{name}, WaivesFamily: waived}).Family
			})
		}
		steps = append(steps, steps[:random.IntN(len(steps))]...)
		random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })

		tally := NewTally(1000)
		fails := slices.ContainsFunc(steps, func(step func(*Tally) *Violation) bool { return step(tally) != nil })
		if want := offends && members >= kind.size; fails != want {
			t.Fatalf("seed %d, %s with %d members: fails is %t", seed, kind.pattern, members, fails)
		}
		if fails {
			failures++
		}
	}
	if failures < runs/5 || failures > runs*4/5 {
		t.Errorf("%d of %d plans failed", failures, runs)
	}
}
