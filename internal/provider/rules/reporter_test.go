package rules

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/provider/values"
)

var noWaivers = types.MapNull(types.StringType)

func waiving(rule policy.RuleID) types.Map {
	return values.StringMap(map[string]string{string(rule): "a reason"})
}

func breachOf(rule policy.RuleID, subject, evidence string) []Breach {
	violation := &policy.Violation{Rule: rule, Subject: subject, Message: "It is " + subject + "."}
	return Breaches(path.Root("views"), evidence, nil, violation)
}

func TestValidationReportsWhatIsNotWaived(t *testing.T) {
	const refused = "Error at views: Custom reduce function [custom_reduce]: It is v."
	tests := map[string]struct {
		rule   policy.RuleID
		exempt types.Map
		want   string
	}{
		"an error":              {rule: policy.CustomReduce, exempt: noWaivers, want: refused},
		"another rule's waiver": {rule: policy.CustomReduce, exempt: waiving(policy.Conflicts), want: refused},
		"its own waiver":        {rule: policy.CustomReduce, exempt: waiving(policy.CustomReduce)},
		"unknown waivers":       {rule: policy.CustomReduce, exempt: types.MapUnknown(types.StringType)},
		"a warning":             {rule: policy.LargeDocument, exempt: noWaivers, want: "Warning at views:"},
		"the way to waive it":   {rule: policy.LargeDocument, exempt: noWaivers, want: `{ large_document = "why" }`},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			diags := NewReporter(DefaultSettings()).Report(test.exempt, breachOf(test.rule, "v", ""))
			modeltest.Expect(t, test.want, diags...)
		})
	}
}

func TestWarningsAsErrorsRefusesOnlyWarningsWithoutAWaiver(t *testing.T) {
	reporter := NewReporter(Settings{AllowExemptions: true, WarningsAsErrors: true})
	warning := breachOf(policy.LargeDocument, "d", "")

	modeltest.Expect(t, "sets warnings_as_errors", reporter.Enforce(noWaivers, warning, warning)...)
	modeltest.ExpectNone(t, reporter.Enforce(waiving(policy.LargeDocument), warning, nil))
	// Validation has reported this one.
	modeltest.ExpectNone(t, reporter.Enforce(noWaivers, breachOf(policy.CustomReduce, "v", ""), nil))
}

func TestWithoutExemptionsAWaiverCoversOnlyTheAppliedBreach(t *testing.T) {
	const refused = "allow_exemptions = false"
	applied := breachOf(policy.CustomReduce, "v", "old")
	for name, test := range map[string]struct {
		planned []Breach
		want    string
	}{
		"the same":           {planned: applied},
		"a changed function": {planned: breachOf(policy.CustomReduce, "v", "new"), want: refused},
		"another view":       {planned: breachOf(policy.CustomReduce, "w", "old"), want: refused},
	} {
		t.Run(name, func(t *testing.T) {
			diags := NewReporter(Settings{}).Enforce(waiving(policy.CustomReduce), test.planned, applied)
			modeltest.Expect(t, test.want, diags...)
		})
	}
}

// Resources skip Enforce unless IsStrict.
func TestAReporterIsStrictExactlyIfEnforceCanRefuse(t *testing.T) {
	breaches := append(breachOf(policy.CustomReduce, "v", ""), breachOf(policy.LargeDocument, "d", "")...)
	for _, settings := range []Settings{
		{},
		{AllowExemptions: true},
		{WarningsAsErrors: true},
		{AllowExemptions: true, WarningsAsErrors: true},
	} {
		reporter := NewReporter(settings)
		refuses := reporter.Enforce(waiving(policy.CustomReduce), breaches, nil).HasError()
		if reporter.IsStrict() != refuses {
			t.Errorf("with %+v, IsStrict is %t", settings, !refuses)
		}
	}
}

func TestOnlyARulesFirstErrorsCarryItsAdvice(t *testing.T) {
	reporter := NewReporter(DefaultSettings())
	for _, rule := range []policy.RuleID{policy.CustomReduce, policy.PerUserDatabase} {
		for i := range fullReports + 1 {
			diags := reporter.Report(noWaivers, breachOf(rule, fmt.Sprint(i), ""))
			advises := strings.Contains(modeltest.Describe(diags...), rule.Rule().Advice())
			if !diags.HasError() || advises != (i < fullReports) {
				t.Errorf("report %d is %s", i, modeltest.Describe(diags...))
			}
		}
	}
}

func TestAnImportWaivesErrorsAndNoWarnings(t *testing.T) {
	warning := breachOf(policy.LargeDocument, "d", "")
	if got := ImportWaivers(warning); !got.IsNull() {
		t.Errorf("a warning gives %s", got)
	}
	got := values.StringsByKey(ImportWaivers(append(warning, breachOf(policy.CustomReduce, "v", "")...)))
	if !maps.Equal(got, map[string]string{"custom_reduce": importReason}) {
		t.Errorf("an error gives %q", got)
	}
}

func TestAWaiverNeedsARuleAndAReason(t *testing.T) {
	for waiver, valid := range map[[2]string]bool{
		{"custom_reduce", "a reason"}:  true,
		{"custom_reduce", " \n"}:       false,
		{"custom_reducer", "a reason"}: false,
	} {
		req := validator.MapRequest{
			Path:        path.Root("exempt"),
			ConfigValue: values.StringMap(map[string]string{waiver[0]: waiver[1]}),
		}
		var resp validator.MapResponse
		for _, check := range ExemptAttribute().Validators {
			check.ValidateMap(t.Context(), req, &resp)
		}
		if resp.Diagnostics.HasError() == valid {
			t.Errorf("%q gives %v", waiver, resp.Diagnostics)
		}
	}
}
