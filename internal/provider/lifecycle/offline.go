package lifecycle

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// planOffline plans a resource of an account that is down. It stays as the state has it,
// so a series does not roll, and any change is refused.
func planOffline(req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, object Object) {
	if isUnchanged(req) {
		resp.Plan.Raw = req.State.Raw
		return
	}
	resp.Diagnostics.Append(offlineRefusal(object.Address.TypeName))
}

func offlineRefusal(kind string) diag.Diagnostic {
	return diag.NewErrorDiagnostic("The account is offline", fmt.Sprintf(
		"This %s would be created, changed or destroyed, but its provider has offline = true. "+
			"Put the change off until the account is back. If it is gone for good, take its "+
			"resources out of the state with terraform state rm.", kind))
}

// isUnchanged reports whether a plan differs from the state only in what is yet to be computed.
func isUnchanged(req resource.ModifyPlanRequest) bool {
	if req.State.Raw.IsNull() || req.Plan.Raw.IsNull() || !req.Config.Raw.IsFullyKnown() {
		return false
	}
	filled, err := tftypes.Transform(req.Plan.Raw, func(at *tftypes.AttributePath, planned tftypes.Value) (tftypes.Value, error) {
		if planned.IsKnown() {
			return planned, nil
		}
		found, _, err := tftypes.WalkAttributePath(req.State.Raw, at)
		stored, _ := found.(tftypes.Value)
		return stored, err
	})
	return err == nil && filled.Equal(req.State.Raw)
}

// IsOffline reports whether the provider was told that its account is down.
func (g *Gate) IsOffline() bool { return g.settings.Offline }
