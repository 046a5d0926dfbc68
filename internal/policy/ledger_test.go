package policy

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func names(prefix string, count int) (all []string) {
	for n := range count {
		all = append(all, fmt.Sprint(prefix, "_", n))
	}
	return all
}

func TestVerdictDependsOnNeitherOrderNorRepetition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		existing := names("old", random.IntN(8))
		limit := random.IntN(12)
		var entries []LedgerEntry
		added := 0
		unwaived := false
		for _, key := range names("resource", random.IntN(5)) {
			entry := LedgerEntry{
				Key:         key,
				Creates:     names(key, random.IntN(4)),
				Deletes:     existing[:random.IntN(len(existing)+1)/3],
				WaivesLimit: random.IntN(3) == 0,
			}
			growth := max(0, len(entry.Creates)-len(entry.Deletes))
			added += growth
			if growth > 0 && !entry.WaivesLimit {
				unwaived = true
			}
			entries = append(entries, entry, entry)
		}
		random.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
		ledger := NewLedger(append(existing, "_users"), int64(limit), 0)
		fails := false
		for _, entry := range entries {
			verdict := ledger.Record(entry)
			fails = fails || len(verdict.Violations) > 0
		}
		if want := unwaived && len(existing)+added > limit; fails != want {
			t.Fatalf("%d databases, a limit of %d and %+v: fails is %t", len(existing), limit, entries, fails)
		}
	}
}
