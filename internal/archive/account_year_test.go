//go:build slow

package archive_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestAYearOfNightsKeepsWhatWasAskedAndNoMore(t *testing.T) {
	const (
		daysBetween  = 3
		keepDays     = 12
		departedDays = 21
	)
	n := nightsOn(onOneNode(t), archive.Keeping{Days: keepDays, DepartedDays: departedDays}, "*")
	random := rand.New(rand.NewPCG(23, 1))
	n.WithData("busy", "idle", "seldom")
	// stoodOn holds the last day on which each backup was its database's newest.
	stoodOn := map[string]int{}
	month := func(day int) string { return fmt.Sprint("month_", day/30) }

	for day := 0; day < 365; day += daysBetween {
		n.Do("POST /busy", `{}`)
		if random.IntN(15) == 0 {
			n.Do("POST /seldom", `{}`)
		}
		if day%30 == 0 {
			n.Status("DELETE /" + month(day-30))
			n.Ensure(month(day))
		}
		n.Do("POST /"+month(day), `{}`)

		done := n.try()
		equal(t, len(done.failed), 0)
		for _, outcome := range done.Outcomes {
			if !outcome.IsGone {
				stoodOn[outcome.Backup.At.String()] = day
			}
		}

		listing := n.listing(archive.Selection{})
		kept := map[string]bool{}
		for _, made := range listing.Archives() {
			check(t, listing.CheckChain(made))
			kept[made.At.String()] = true
		}
		for url, last := range stoodOn {
			// A chain goes as a whole, so its first link also waits for its last.
			const longest = departedDays + 2*archive.DefaultFullEveryDays + 2*daysBetween
			age := day - last
			wentEarly := age <= keepDays && !kept[url]
			staysLate := age > longest && kept[url] && !strings.Contains(url, "/seldom/") // its last link stands for months
			if wentEarly || staysLate {
				t.Fatalf("on day %d, %s was last the newest %d days ago, and kept is %t", day, url, age, kept[url])
			}
		}
		expect.Between(t, len(kept), 4, 40)
		n.pass(daysBetween)
	}

	for _, name := range []string{"busy", "idle", "seldom"} {
		n.mustRestore(n.job.Previous[name].String(), name+"_copy")
		n.sameLeaves(name+"_copy", name)
	}
}
