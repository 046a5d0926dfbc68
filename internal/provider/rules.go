package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
)

const (
	// fullReports is how many errors of one rule come with the explanation.
	fullReports  = 3
	importWaiver = "It existed before Terraform managed it."
)

// breach is a violation of a rule by one attribute.
type breach struct {
	policy.Violation
	at path.Path
	// evidence is the offending text, which tells a changed violation from an old one.
	evidence string
}

func breachesOf(at path.Path, evidence string, violations ...*policy.Violation) []breach {
	var breaches []breach
	for _, v := range violations {
		if v != nil {
			breaches = append(breaches, breach{*v, at, evidence})
		}
	}
	return breaches
}

func ruleNames() []string {
	var names []string
	for _, id := range policy.RuleIDs() {
		names = append(names, string(id))
	}
	return names
}

func exemptAttribute() schema.MapAttribute {
	return schema.MapAttribute{Optional: true, ElementType: types.StringType,
		MarkdownDescription: "Waives [rules](../guides/rules.md) for this resource: each key is a rule's id, and its value is the reason.",
		Validators: []validator.Map{
			mapvalidator.KeysAre(stringvalidator.OneOf(ruleNames()...)),
			mapvalidator.NoNullValues(),
			mapvalidator.ValueStringsAre(stringCheck(func(reason string) error {
				if strings.TrimSpace(reason) == "" {
					return errors.New("the waiver has no reason; tell reviewers why the rule does not apply")
				}
				return nil
			})),
		}}
}

// waives gives unknown waivers the benefit of the doubt. Terraform validates again at apply.
func waives(exempt types.Map, rule policy.RuleID) bool {
	_, found := exempt.Elements()[string(rule)]
	return found || exempt.IsUnknown()
}

// importWaivers lets generated configuration validate: it waives the errors of what already exists.
func importWaivers(ctx context.Context, breaches []breach) types.Map {
	reasons := map[string]string{}
	for _, b := range breaches {
		if b.Rule.Rule().Severity == policy.Error {
			reasons[string(b.Rule)] = importWaiver
		}
	}
	if len(reasons) == 0 {
		reasons = nil
	}
	return stringMap(ctx, reasons)
}

func (b breach) summary() string { return fmt.Sprintf("%s [%s]", b.Rule.Rule().Title, b.Rule) }

func (b breach) explained() string {
	return fmt.Sprintf("%s\n\n%s\n\nIf you must keep it, give the reason: exempt = { %s = \"why\" }.", b.Message, b.Rule.Rule().Advice, b.Rule)
}

func (r *run) countReport(subject string) int {
	return r.reported.update(subject, func(count int) int { return count + 1 })
}

// refuse explains a rule's first errors and keeps the rest short. Terraform folds repeated warnings itself.
func (r *run) refuse(b breach, detail string) diag.Diagnostic {
	if r.countReport(string(b.Rule)) > fullReports {
		detail = b.Message
	}
	return diag.NewAttributeErrorDiagnostic(b.at, b.summary(), detail)
}

// report judges breaches as far as can be done without the provider's settings, which validation does not see.
func (r *run) report(exempt types.Map, breaches []breach) (diags diag.Diagnostics) {
	for _, b := range breaches {
		switch {
		case waives(exempt, b.Rule):
		case b.Rule.Rule().Severity == policy.Error:
			diags.Append(r.refuse(b, b.explained()))
		default:
			diags.AddAttributeWarning(b.at, b.summary(), b.explained())
		}
	}
	return diags
}

// isStrict reports whether the provider's settings can refuse what validation passed.
func (r *run) isStrict() bool { return r.warningsAsErrors || !r.allowExemptions }

// enforce applies the provider's settings at plan. existing holds the breaches of the applied configuration.
func (r *run) enforce(exempt types.Map, breaches, existing []breach) (diags diag.Diagnostics) {
	for _, b := range breaches {
		isOld := slices.ContainsFunc(existing, func(old breach) bool {
			return old.Rule == b.Rule && old.Subject == b.Subject && old.evidence == b.evidence
		})
		switch waived := waives(exempt, b.Rule); {
		case waived && !r.allowExemptions && !isOld:
			diags.Append(r.refuse(b, b.Message+"\n\n"+b.Rule.Rule().Advice+"\n\n"+waiverRefused))
		case !waived && r.warningsAsErrors && b.Rule.Rule().Severity == policy.Warning:
			diags.Append(r.refuse(b, b.explained()+"\n\nThis is an error because the provider's policy sets warnings_as_errors."))
		}
	}
	return diags
}

const waiverRefused = "The provider's policy sets allow_exemptions = false, so exempt covers only violations that exist already."
