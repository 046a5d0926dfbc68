package audit

import (
	"cmp"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/policy"
)

// report drops the findings of skipped rules, gives the waived ones their reasons, folds those
// of each family, and sorts the result. families holds the pattern of each database that has one.
func (a Audit) report(found findings, families map[string]string) []Finding {
	found = slices.DeleteFunc(slices.Clone(found), func(f Finding) bool {
		return !a.applies(f.Rule)
	})
	for i, f := range found {
		found[i].Reason = a.reasonFor(f.Database, f.Violation)
	}
	slices.SortFunc(found, compareFindings)
	found = fold(found, families)
	slices.SortStableFunc(found, compareFindings)
	return found
}

func compareFindings(x, y Finding) int {
	return cmp.Or(
		cmp.Compare(x.Rule, y.Rule),
		cmp.Compare(x.Database, y.Database),
		cmp.Compare(x.Subject, y.Subject),
	)
}

// repetition is what the findings that are folded into one have in common.
type repetition struct {
	family  string
	rule    policy.RuleID
	subject string
	reason  string
}

// fold makes one finding of what a family's databases repeat.
func fold(found findings, families map[string]string) findings {
	var folded findings
	var order []repetition
	groups := map[repetition]findings{}
	for _, f := range found {
		key := repetition{family: families[f.Database], rule: f.Rule, reason: f.Reason}
		if key.family == "" {
			folded = append(folded, f)
			continue
		}
		// The members share their design documents, but not their documents.
		if f.Rule.Rule().Input == policy.DesignDocuments {
			key.subject = f.Subject
		}
		if groups[key] == nil {
			order = append(order, key)
		}
		groups[key] = append(groups[key], f)
	}
	for _, key := range order {
		folded = append(folded, merge(groups[key], key.family))
	}
	return folded
}

// merge describes a group of findings by its worst.
func merge(group findings, family string) Finding {
	if len(group) == 1 {
		return group[0]
	}
	merged := slices.MaxFunc(group, func(x, y Finding) int { return cmp.Compare(x.Figure, y.Figure) })
	merged.Databases = nil
	for _, f := range group {
		merged.Databases = append(merged.Databases, f.Database)
	}
	merged.Databases = slices.Compact(merged.Databases)

	count := len(merged.Databases)
	if merged.Rule == policy.PerUserDatabase {
		merged.Figure = int64(count)
		merged.Message = fmt.Sprintf("%d databases are named %s, one for each user, tenant or device, such as %q.",
			count, family, merged.Database)
	} else {
		merged.Message += fmt.Sprintf(" That is in %q, one of %d databases named %s with such a finding.",
			merged.Database, count, family)
	}
	merged.Database = family
	return merged
}
