package main

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/policy"
)

// names times the rules about databases by themselves, since Terraform's own work would hide them.
func (b *bench) names() {
	for _, work := range []struct {
		name string
		run  func(names []string)
	}{
		{name: "a plan", run: judgeAsPlan},
		{name: "an audit", run: judgeAsAudit},
	} {
		var times []time.Duration
		for _, count := range []int{5_000, 50_000} {
			took := medianTime(work.run, mixedNames(count))
			b.report(fmt.Sprintf("Judge %d names with a design each, as %s does", count, work.name), cost{wall: took})
			times = append(times, took)
		}
		b.reportRatio("ratio (target: about 10)", times[1], times[0])
	}
}

// mixedNames has ids, words, dates, shards and users, in families of twenty.
func mixedNames(count int) []string {
	var names []string
	for n := range count {
		group := letters(n / 100)
		names = append(names, []string{
			fmt.Sprintf("orders_%s_%.16x", group, sha256.Sum256(fmt.Append(nil, n))),
			fmt.Sprintf("shop_%s_%s", group, letters(n)),
			fmt.Sprintf("events_%s_20%02d_01", group, n%100),
			fmt.Sprintf("users_%s_shard_%02d", group, n%100),
			fmt.Sprintf("%s-user-%d", letters(n), 1000+n),
		}[n%5])
	}
	return names
}

// letters spells a number as a word.
func letters(n int) string {
	word := []byte("xxxxx")
	for i := range word {
		word[i] = byte('a' + n%26)
		n /= 26
	}
	return string(word)
}

func judgeAsPlan(names []string) {
	tally := policy.NewTally(math.MaxInt64)
	for _, name := range names {
		policy.CheckDatabaseName(name)
		tally.Record(policy.TallyEntry{Key: name, Creates: []string{name}})
		tally.RecordDesign(policy.Design{Database: name, Signature: "shared"})
	}
}

func judgeAsAudit(names []string) {
	designs := map[string][]string{}
	for _, name := range names {
		designs[name] = []string{"shared"}
	}
	policy.GroupByFamily(names, designs)
}

func medianTime(run func(names []string), names []string) time.Duration {
	var times []time.Duration
	for range repeats {
		started := time.Now()
		run(names)
		times = append(times, time.Since(started))
	}
	slices.Sort(times)
	return times[len(times)/2]
}
