package designdoc

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/float64validator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/rollout"
)

var errRatioWithoutStaging = errors.New(`rows are compared before a staged switch, and rollout = "immediate" has none; ` +
	"remove one of the two")

// Checks is what a staged rollout holds changed views to, in a design document or in a whole series.
type Checks struct {
	MinRowRatio         types.Float64 `tfsdk:"min_row_ratio"`
	AllowChangedResults types.Bool    `tfsdk:"allow_changed_results"`
}

// Over returns the checks, with those of a whole series for what is not set.
func (c Checks) Over(series Checks) rollout.Checks {
	return rollout.Checks{
		MinRowRatio:         values.OrElse(c.MinRowRatio, series.MinRowRatio).ValueFloat64Pointer(),
		AllowChangedResults: values.OrElse(c.AllowChangedResults, series.AllowChangedResults).ValueBool(),
	}
}

// CheckAttributes returns the attributes of Checks. more ends each description.
func CheckAttributes(more string) attribute.Map {
	return attribute.Map{
		"min_row_ratio": schema.Float64Attribute{
			MarkdownDescription: "The share of its rows, from 0 to 1, that a changed view must keep, " +
				"or a staged rollout [refuses to switch](../guides/views.md#stop-a-view-that-loses-rows). " +
				"If omitted, it refuses only a map that throws and has lost every row; `0` refuses nothing." + more,
			Optional:   true,
			Validators: []validator.Float64{float64validator.Between(0, 1)},
		},
		"allow_changed_results": schema.BoolAttribute{
			MarkdownDescription: "Lets a staged rollout replace a JavaScript reduce with one that " +
				"[gives other results](../guides/reduces.md#switch-a-live-view) over the same map." + more,
			Optional: true,
		},
	}
}

// CheckMinRowRatio refuses a ratio that nothing would enforce, or returns nil.
func CheckMinRowRatio(at path.Path, ratio types.Float64, rolloutKind types.String) diag.Diagnostic {
	if ratio.ValueFloat64() > 0 && rolloutKind.ValueString() == immediateRollout {
		return diagnose.Invalid(at, errRatioWithoutStaging)
	}
	return nil
}

// CheckAbilities returns the faults of using what the server lacks, but for those of the applied document. The client may be nil.
func (c Content) CheckAbilities(
	ctx context.Context, client *cloudant.Client, applied designdoc.Document, root path.Path,
) diag.Diagnostics {
	var diags diag.Diagnostics
	if client != nil {
		problems := rollout.CheckAbilities(ctx, client, applied, c.ToAPI(ctx, &diags))
		diags.Append(c.faultsAmong(problems, root)...)
	}
	return diags
}

// SampleWarning says what a changed map did with a sample. It gives counts and one id, and nothing that a document holds.
func SampleWarning(finding rollout.Finding) diag.Diagnostic {
	view := fmt.Sprintf("view %q in %s", finding.View, designdoc.Describe(finding.Database, finding.DesignDocument))
	subject := "The new map of " + view
	sample := diagnose.Count(finding.Sampled, "sampled document")
	switch {
	case finding.Untried != nil:
		return diagnose.Warning("A changed map could not be tried: "+view,
			"%s did not run on a sample: %s.", subject, strings.TrimSuffix(finding.Untried.Error(), "."))
	case finding.Threw > 0:
		return diagnose.Warning("A changed map throws: "+view,
			"%s throws on %d of %s: %s on %q, for one. The server leaves such documents out of the view, with no error.%s",
			subject, finding.Threw, sample, finding.Thrown, finding.ThrownOn, describeLoss(finding))
	default:
		return diagnose.Warning("A changed map leaves documents out: "+view,
			"%s emits nothing for %d of the %s that the present one emits for, such as %q.",
			subject, finding.Silent, diagnose.Count(finding.HadRows, "sampled document"), finding.SilentOn)
	}
}

func describeLoss(finding rollout.Finding) string {
	lost := finding.Broke + finding.Silent
	if lost == 0 {
		return ""
	}
	return fmt.Sprintf(" Of the %d that have rows now, %d would have none.", finding.HadRows, lost)
}
