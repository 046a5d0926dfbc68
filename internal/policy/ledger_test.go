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
		existing, limit := names("old", random.IntN(8)), random.IntN(12)
		var changes []Change
		added, unwaived := 0, false
		for _, key := range names("resource", random.IntN(5)) {
			change := Change{Key: key, Creates: names(key, random.IntN(4)), Deletes: existing[:random.IntN(len(existing)+1)/3], WaivesLimit: random.IntN(3) == 0}
			growth := max(0, len(change.Creates)-len(change.Deletes))
			added, unwaived = added+growth, unwaived || growth > 0 && !change.WaivesLimit
			changes = append(changes, change, change)
		}
		random.Shuffle(len(changes), func(i, j int) { changes[i], changes[j] = changes[j], changes[i] })
		ledger, fails := NewLedger(append(existing, "_users"), int64(limit), 0), false
		for _, change := range changes {
			fails = len(ledger.Record(change).Violations) > 0 || fails
		}
		if want := unwaived && len(existing)+added > limit; fails != want {
			t.Fatalf("%d databases, a limit of %d and %+v: fails is %t", len(existing), limit, changes, fails)
		}
	}
}
