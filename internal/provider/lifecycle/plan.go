package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// predecessorKey holds what a replacement will destroy. Terraform plans a replacement
// twice, and the second time passes on nothing of the old object but private state.
const predecessorKey private.Key[Contents] = "predecessor"

// Predecessor is the object that a planned one replaces.
type Predecessor struct {
	// Exists is set only in the second plan of a replacement, which has no state.
	// The first plan looks like an update, and with -replace like no change at all.
	Exists bool
	// Databases are those that are destroyed with it.
	Databases []string
}

// BeginPlan guards the data that a plan destroys or replaces. It reports whether there
// is more to plan, which there is not for a destroy.
// The object is the one in the state, or the planned one if there is no state.
func (g *Gate) BeginPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse, object Object,
) (Predecessor, bool) {
	c := call{
		object: object,
		prior:  req.Private,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	if c.diags.HasError() {
		return Predecessor{}, false
	}
	if g.settings.Offline {
		planOffline(req, resp, object)
		return Predecessor{}, false
	}

	hasState := !req.State.Raw.IsNull()
	if req.Plan.Raw.IsNull() {
		if hasState && g.mayDestroy(ctx, c, priorSighting(ctx, c), object.Contents) {
			c.diags.Append(g.Declare(ctx, req, object, Intent{Destroys: object.Contents.Databases}))
		}
		return Predecessor{}, false
	}
	if len(object.Contents.Databases) == 0 {
		c.diags.Append(g.DeclareUse(ctx, object.Database))
	}
	if hasState {
		c.diags.Append(predecessorKey.Set(ctx, c.next, &object.Contents)...)
		return Predecessor{}, !c.diags.HasError()
	}

	replaced := predecessorKey.Get(ctx, c.prior)
	if replaced == nil {
		tainted := g.refreshed.passOn(ctx, c)
		return Predecessor{}, g.mayDestroy(ctx, c, tainted, Contents{})
	}
	predecessor := Predecessor{Exists: true, Databases: replaced.Databases}
	return predecessor, g.mayDestroy(ctx, c, priorSighting(ctx, c), *replaced)
}

// mayDestroy refuses a plan that would delete something in another account, or data.
func (g *Gate) mayDestroy(ctx context.Context, c call, seen *ownership.Sighting, contents Contents) bool {
	if isLeftBehind(ctx, c) {
		c.diags.Append(diagnose.Warning(otherAccountSummary+": "+diagnose.List(contents.Databases),
			"What the state has of %s stays in the account at %s, and is no longer managed.",
			diagnose.List(contents.Databases), lossesIn(ctx, c.prior)[0].OtherAccount))
		return true
	}

	c.diags.Append(g.checkAccount(ctx, seen))
	if !c.diags.HasError() {
		c.diags.Append(g.guard(ctx, contents), g.announceArchive(ctx, c, contents))
	}
	return !c.diags.HasError()
}
