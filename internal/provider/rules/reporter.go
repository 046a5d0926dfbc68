package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
)

// fullReports is how many errors of one rule come with the explanation.
const fullReports = 3

// Settings is the provider's policy block.
type Settings struct {
	MaxDatabases int64
	// LimitUnknown is set in a plan that does not know max_databases yet.
	LimitUnknown     bool
	AllowExemptions  bool
	WarningsAsErrors bool
	// ManyPlans is set if the provider outlasts a plan, as in terraform test.
	ManyPlans bool
}

// DefaultSettings returns the settings of a provider that has no policy block.
func DefaultSettings() Settings {
	return Settings{
		MaxDatabases:    policy.Defaults.MaxDatabases,
		AllowExemptions: true,
	}
}

// Reporter turns breaches into diagnostics.
type Reporter struct {
	settings Settings
	errors   counter[policy.RuleID]
}

// NewReporter returns a reporter that has reported nothing yet.
func NewReporter(settings Settings) *Reporter {
	return &Reporter{settings: settings}
}

// Report judges breaches at validation, which does not see the provider's settings.
func (r *Reporter) Report(exempt types.Map, breaches []Breach) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, breach := range breaches {
		if waives(exempt, breach.Rule) {
			continue
		}
		if breach.isError() {
			diags.Append(r.refuse(breach, breach.detailOfferingWaiver()))
		} else {
			diags.AddAttributeWarning(breach.At, breach.warningSummary(), breach.detailOfferingWaiver())
		}
	}
	return diags
}

// Warn names breaches of one rule that must stop nothing, whatever the provider's settings.
// They go into one warning.
func Warn(exempt types.Map, breaches []Breach) diag.Diagnostics {
	if len(breaches) == 0 || waives(exempt, breaches[0].Rule) {
		return nil
	}
	var texts []string
	for _, breach := range breaches {
		texts = append(texts, breach.Text())
	}
	all := Breach{At: breaches[0].At, Owner: breaches[0].Owner}
	all.Rule = breaches[0].Rule
	all.Message = strings.Join(texts, "\n\n")
	return diag.Diagnostics{diag.NewAttributeWarningDiagnostic(all.At, all.warningSummary(), all.detailOfferingWaiver())}
}

// IsStrict reports whether Enforce can refuse what Report passed.
func (r *Reporter) IsStrict() bool {
	return r.settings.WarningsAsErrors || !r.settings.AllowExemptions
}

// Enforce applies the provider's settings at plan.
// applied holds the breaches of the applied configuration, which keep their waivers.
func (r *Reporter) Enforce(exempt types.Map, breaches, applied []Breach) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, breach := range breaches {
		waived := waives(exempt, breach.Rule)
		isNew := !slices.ContainsFunc(applied, breach.isSameAs)
		switch {
		case waived && isNew && !r.settings.AllowExemptions:
			diags.Append(r.refuse(breach, breach.detailRefusingWaiver()))
		case !waived && !breach.isError() && r.settings.WarningsAsErrors:
			diags.Append(r.refuse(breach, breach.detailOfferingWaiver()+
				"\n\nThis is an error because the provider's policy sets warnings_as_errors."))
		}
	}
	return diags
}

// refuse makes an error of a breach. Only a rule's first few get the whole detail,
// since Terraform folds repeated warnings but not repeated errors.
func (r *Reporter) refuse(breach Breach, detail string) diag.Diagnostic {
	if r.errors.add(breach.Rule) > fullReports {
		detail = breach.Text()
	}
	return diag.NewAttributeErrorDiagnostic(breach.At, breach.summary(), detail)
}

// counter counts across the resources that Terraform works on at once.
type counter[K comparable] struct {
	mu     sync.Mutex
	counts map[K]int
}

// add counts one more, and returns the total.
func (c *counter[K]) add(key K) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counts == nil {
		c.counts = map[K]int{}
	}
	c.counts[key]++
	return c.counts[key]
}
