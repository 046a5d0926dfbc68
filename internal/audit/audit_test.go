package audit

import (
	"testing"

	"terraform-provider-cloudant/internal/policy"
)

func TestAnInputIsReadUntilAllItsRulesAreSkipped(t *testing.T) {
	for _, input := range []policy.Input{policy.Replications, policy.DesignDocuments, policy.Documents} {
		a := newAudit()
		for _, rule := range policy.RulesOn(input) {
			if !a.needs(input) {
				t.Errorf("the input of %s is not read when %v are skipped", rule, a.SkipRules)
			}
			a.SkipRules = append(a.SkipRules, rule)
		}
		if a.needs(input) {
			t.Errorf("the input of %v is read although they are skipped", a.SkipRules)
		}
	}
}
