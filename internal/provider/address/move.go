package address

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// ForeignState holds the attributes that name an object in other providers' states.
// The rest cannot be trusted, and is read from the server as for an import.
type ForeignState struct {
	ID       string `json:"id"`
	DB       string `json:"db"`
	Database string `json:"database"`
	Name     string `json:"name"`
}

// MoverFrom lets a moved block bring in a resource of another provider's type.
// partsIn picks the values of this address's parts from its state.
func (a Address) MoverFrom(sourceType string, partsIn func(ForeignState) []string) resource.StateMover {
	summary := "Cannot move " + sourceType + " to " + a.TypeName
	move := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if req.SourceTypeName != sourceType || req.SourceRawState == nil {
			return
		}
		var source ForeignState
		if err := json.Unmarshal(req.SourceRawState.JSON, &source); err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
		parts, err := a.parse(partsIn(source))
		if err != nil {
			resp.Diagnostics.Append(diagnose.Failure(summary, err))
			return
		}
		if resp.TargetPrivate != nil {
			resp.Diagnostics.Append(movedKey.Set(ctx, resp.TargetPrivate, new(true))...)
		}
		resp.Diagnostics.Append(a.Start(ctx, &resp.TargetState, resp.TargetIdentity, parts)...)
	}
	return resource.StateMover{StateMover: move}
}

// movedKey is set in a resource that came from another provider.
const movedKey private.Key[bool] = "moved"

// WasMoved tells a resource that a moved block brought in from an import. Both start with only their address.
func WasMoved(ctx context.Context, state private.State) bool { return movedKey.Get(ctx, state) != nil }
