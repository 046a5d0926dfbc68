package audit

import (
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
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

func TestSampleSizes(t *testing.T) {
	for name, test := range map[string]struct {
		sampleSize         int
		documents, bytes   int64
		fromStart, fromEnd int
	}{
		"fits in one request": {sampleSize: 100, documents: 100, bytes: 1000, fromStart: 100},
		"both ends":           {sampleSize: 5, documents: 6, bytes: 1000, fromStart: 3, fromEnd: 2},
		"one document":        {sampleSize: 1, documents: 6, bytes: 1000, fromStart: 1},
		"large documents":     {sampleSize: 100, documents: 1000, bytes: 1e9, fromStart: 2, fromEnd: 2},
		"huge documents":      {sampleSize: 100, documents: 1000, bytes: 1e11, fromStart: 1, fromEnd: 1},
	} {
		a := Audit{SampleSize: test.sampleSize}
		fromStart, fromEnd := a.sampleSizes(cloudant.Database{
			Documents: test.documents,
			Sizes:     cloudant.Sizes{External: test.bytes},
		})
		if fromStart != test.fromStart || fromEnd != test.fromEnd {
			t.Errorf("%s: got %d and %d, want %d and %d", name, fromStart, fromEnd, test.fromStart, test.fromEnd)
		}
	}
}
