package rules

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/series"
)

func adding(count int, exempt types.Map) Growth {
	return Growth{
		TallyEntry: policy.TallyEntry{Unnamed: count},
		At:         path.Root("name"),
		Exempt:     exempt,
	}
}

func atApply(t *testing.T, tally *Tally, growth Growth) diag.Diagnostics {
	created, diags := tally.Admit(t.Context(), growth)
	created()
	return diags
}

func TestOnlyAPlanFailsAtARollForWhatOthersAdd(t *testing.T) {
	roll := adding(1, noWaivers)
	roll.IsRoll = true
	for mayBeApplying, want := range map[bool]string{false: "own settings are not the cause", true: ""} {
		tally := NewTally(nil, NewReporter(Settings{MaxDatabases: 5}))
		modeltest.ExpectNone(t, tally.AdmitAtPlan(t.Context(), adding(5, noWaivers)))
		roll.MayBeApplying = mayBeApplying
		modeltest.Expect(t, want, tally.AdmitAtPlan(t.Context(), roll)...)
	}
}

func TestTheRunsOfATestFileDoNotAddUpTheirSeries(t *testing.T) {
	daily := func(prefix string, retain int) Growth {
		growth := adding(1, noWaivers)
		schedule := series.Schedule{Naming: series.Naming{Period: series.Day}, Retain: &retain}
		growth.Outlook = &policy.Outlook{Prefix: prefix, Schedule: schedule, Members: 1}
		return growth
	}
	tally := NewTally(nil, NewReporter(Settings{MaxDatabases: 500, ManyPlans: true}))
	modeltest.ExpectNone(t, tally.AdmitAtPlan(t.Context(), daily("first", 365)))
	modeltest.ExpectNone(t, tally.AdmitAtPlan(t.Context(), daily("second", 365)))
	modeltest.Expect(t, `"third" grows to 731`, tally.AdmitAtPlan(t.Context(), daily("third", 730))...)
}

func TestWarningsOfRollsDoNotSilenceALaterRefusal(t *testing.T) {
	tally := NewTally(nil, NewReporter(Settings{MaxDatabases: 1}))
	roll := adding(2, noWaivers)
	roll.IsRoll = true
	for range 2 * fullReports {
		modeltest.Expect(t, "Warning at name: Too many databases", tally.AdmitAtPlan(t.Context(), roll)...)
	}
	modeltest.Expect(t, "Error at name: Too many databases", tally.AdmitAtPlan(t.Context(), adding(1, noWaivers))...)
}

func TestWhatLiftsTheDatabaseLimit(t *testing.T) {
	tests := map[string]struct {
		settings Settings
		exempt   types.Map
		want     string
	}{
		"a higher limit":   {settings: Settings{MaxDatabases: 3}, exempt: noWaivers},
		"an unknown limit": {settings: Settings{LimitUnknown: true}, exempt: noWaivers},
		"a waiver": {
			settings: Settings{MaxDatabases: 2, AllowExemptions: true},
			exempt:   waiving(policy.DatabaseLimit),
		},
		"not another rule's waiver": {
			settings: Settings{MaxDatabases: 2, AllowExemptions: true},
			exempt:   waiving(policy.PerUserDatabase),
			want:     "Error at name: Too many databases [database_limit]",
		},
		"not a waiver that the policy forbids": {
			settings: Settings{MaxDatabases: 2},
			exempt:   waiving(policy.DatabaseLimit),
			want:     "allow_exemptions = false",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			tally := NewTally(nil, NewReporter(test.settings))
			modeltest.Expect(t, test.want, atApply(t, tally, adding(3, test.exempt))...)
		})
	}
}

func TestAFamilyOfNamesNeedsAWaiverThatThePolicyAllows(t *testing.T) {
	family := adding(0, waiving(policy.PerUserDatabase))
	for _, person := range []string{"maya", "kim", "lars", "priya", "james", "tom", "ines", "omar", "wei", "zoe"} {
		family.Creates = append(family.Creates, "user-"+person)
	}
	for allowed, want := range map[bool]string{true: "", false: "[per_user_database]"} {
		tally := NewTally(nil, NewReporter(Settings{MaxDatabases: 500, AllowExemptions: allowed}))
		modeltest.Expect(t, want, atApply(t, tally, family)...)
	}
}

func TestAPlanFallsSilentAfterAFewRefusalsAndAnApplyNever(t *testing.T) {
	tally := NewTally(nil, NewReporter(Settings{MaxDatabases: 5}))
	var refusals atomic.Int64
	var resources sync.WaitGroup
	for range 20 {
		resources.Go(func() {
			refusals.Add(int64(tally.AdmitAtPlan(t.Context(), adding(1, noWaivers)).ErrorsCount()))
		})
	}
	resources.Wait()

	if got := refusals.Load(); got != fullReports {
		t.Errorf("the plan has %d errors", got)
	}
	modeltest.Expect(t, "which makes 21", atApply(t, tally, adding(1, noWaivers))...)
}

func TestFanInCountsEachReplicationOnceHoweverItsTargetIsSpelt(t *testing.T) {
	for strict, severity := range map[bool]string{false: "Warning", true: "Error"} {
		fanIn := NewFanIn(nil, NewReporter(Settings{AllowExemptions: true, WarningsAsErrors: strict}))
		for i := range policy.Defaults.ReplicationsPerTarget - 1 {
			for _, target := range []string{"https://h/all", "https://H:443/all/"} {
				modeltest.ExpectNone(t, fanIn.Admit(t.Context(), fmt.Sprint(i), target, noWaivers))
			}
		}

		modeltest.ExpectNone(t, fanIn.Admit(t.Context(), "last", "https://h/other", noWaivers))
		modeltest.Expect(t, severity+" at target: Many replications into one database",
			fanIn.Admit(t.Context(), "last", "https://h/all", noWaivers)...)
		modeltest.ExpectNone(t, fanIn.Admit(t.Context(), "last", "https://h/all", waiving(policy.ReplicationFanIn)))
	}
}
