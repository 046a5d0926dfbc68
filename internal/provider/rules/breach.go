// Package rules reports what package policy finds: it applies a resource's exemptions
// and the provider's settings, and keeps the counts that span a whole plan.
package rules

import (
	"cmp"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-cloudant/internal/policy"
)

// Breach is a violation of a rule by one attribute.
type Breach struct {
	policy.Violation
	At path.Path
	// Owner names the resource, where the violation's subject is only a part of it.
	Owner string
	// Evidence is the offending text, which tells a changed violation from an old one.
	Evidence string
}

// Breaches places the results of checks at an attribute. It skips those that passed.
func Breaches(at path.Path, evidence string, violations ...*policy.Violation) []Breach {
	var breaches []Breach
	for _, violation := range violations {
		if violation != nil {
			breaches = append(breaches, Breach{Violation: *violation, At: at, Evidence: evidence})
		}
	}
	return breaches
}

// OwnedBy gives breaches their owner, which is empty while its name is not known.
func OwnedBy(owner string, breaches []Breach) []Breach {
	for i := range breaches {
		breaches[i].Owner = owner
	}
	return breaches
}

func (b Breach) isError() bool {
	return b.Rule.Rule().Severity == policy.Error
}

func (b Breach) isSameAs(other Breach) bool {
	return b.Rule == other.Rule && b.Subject == other.Subject && b.Evidence == other.Evidence
}

func (b Breach) summary() string {
	return fmt.Sprintf("%s [%s]", b.Rule.Rule().Title, b.Rule)
}

// warningSummary names the object, since Terraform shows only the first of the warnings that share a summary.
func (b Breach) warningSummary() string {
	object := cmp.Or(b.Subject, b.Owner)
	if b.Subject != "" && b.Owner != "" {
		object = b.Subject + " in " + b.Owner
	}
	if object == "" {
		return b.summary()
	}
	return b.summary() + ": " + object
}

// detailOfferingWaiver explains the breach, and shows how to waive it.
func (b Breach) detailOfferingWaiver() string {
	return b.detail(fmt.Sprintf(`If you must keep it, give the reason: exempt = { %s = "why" }.`, b.Rule))
}

// detailRefusingWaiver explains the breach, and why no waiver helps.
func (b Breach) detailRefusingWaiver() string {
	return b.detail("The provider's policy sets allow_exemptions = false, " +
		"so exempt covers only violations that exist already.")
}

func (b Breach) detail(ending string) string {
	return b.Text() + "\n\n" + b.Rule.Rule().Advice() + "\n\n" + ending
}
