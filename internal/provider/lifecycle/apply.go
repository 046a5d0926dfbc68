package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/provider/diagnose"
)

// BeginCreate takes the object's lock, and starts the resource's ownership of it.
// If it says to go on, the caller must release the hold.
// summary heads any error, as in "Cannot create database".
func (g *Gate) BeginCreate(
	ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse, object Object, summary string,
) (*Hold, bool) {
	c := call{
		object: object,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	hold, ok := g.hold(ctx, c, summary)
	if !ok {
		return nil, false
	}
	hold.owner.Since = startOwnership(ctx, c)
	hold.record = func() {
		if !resp.State.Raw.IsNull() {
			g.extendSighting(ctx, c, hold.object)
			markCreated(ctx, c)
		}
	}
	return hold, true
}

// BeginUpdate takes the object's lock. If it says to go on, the caller must release the hold.
func (g *Gate) BeginUpdate(
	ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, object Object, summary string,
) (*Hold, bool) {
	c := call{
		object: object,
		prior:  req.Private,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	hold, ok := g.hold(ctx, c, summary)
	if !ok {
		return nil, false
	}
	dropMark(ctx, c)
	hold.record = func() { g.extendSighting(ctx, c, hold.object) }
	return hold, true
}

// BeginDelete takes the object's lock and guards its data. If it says to go on, the caller
// must release the hold. It says not to, with no error, if a successor has adopted the object,
// or if it stays behind in another account.
func (g *Gate) BeginDelete(
	ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse, object Object, summary string,
) (*Hold, bool) {
	c := call{
		object: object,
		prior:  req.Private,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	if isLeftBehind(ctx, c) {
		return nil, false
	}
	hold, ok := g.hold(ctx, c, summary)
	if !ok {
		return nil, false
	}

	hold.isGone = HasLosses(ctx, req.Private)
	if !g.mayDelete(ctx, c, hold, summary) {
		hold.Release()
		return nil, false
	}
	return hold, true
}

func (g *Gate) mayDelete(ctx context.Context, c call, hold *Hold, summary string) bool {
	// Each database is checked as it is deleted. A series is also checked first, so that it is refused whole.
	if c.object.hasMany() {
		c.diags.Append(g.guard(ctx, c.object.Contents))
		return !c.diags.HasError()
	}
	adoption, err := hold.FindAdoption(ctx, c.object.Database)
	if err != nil {
		c.diags.Append(diagnose.Failure(summary, err))
		return false
	}
	if adoption != nil {
		c.diags.Append(adoption.Warning)
	}
	return adoption == nil
}

// hold checks the account, and waits for the object's lock.
func (g *Gate) hold(ctx context.Context, c call, summary string) (*Hold, bool) {
	if c.diags.HasError() {
		return nil, false
	}
	seen := priorSighting(ctx, c)
	if refusal := g.checkAccount(ctx, seen); refusal != nil {
		c.diags.Append(refusal)
		return nil, false
	}
	unlock, err := g.locks.acquire(ctx, c.object.Lock)
	if err != nil {
		c.diags.Append(diagnose.Failure(summary, err))
		return nil, false
	}
	return &Hold{
		gate:   g,
		object: c.object,
		owner:  priorOwner(ctx, c),
		seen:   seen,
		unlock: unlock,
	}, true
}
