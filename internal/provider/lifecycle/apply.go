package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/provider/diagnose"
)

// BeginCreate takes the object's lock, and starts the resource's ownership of it.
// If it says to go on, the caller must release the lock.
// summary heads any error, as in "Cannot create database".
func (g *Gate) BeginCreate(
	ctx context.Context, _ resource.CreateRequest, resp *resource.CreateResponse, object Object, summary string,
) (*Lock, bool) {
	c := call{
		object: object,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	lock, ok := g.lock(ctx, c, summary)
	if !ok {
		return nil, false
	}
	lock.owner.Since = startOwnership(ctx, c)
	lock.record = func() {
		if !resp.State.Raw.IsNull() {
			g.extendSighting(ctx, c, lock.object)
			recordCreationMark(ctx, c)
		}
	}
	return lock, true
}

// BeginUpdate takes the object's lock. If it says to go on, the caller must release the lock.
func (g *Gate) BeginUpdate(
	ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse, object Object, summary string,
) (*Lock, bool) {
	c := call{
		object: object,
		prior:  req.Private,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	lock, ok := g.lock(ctx, c, summary)
	if !ok {
		return nil, false
	}
	dropMark(ctx, c)
	lock.record = func() { g.extendSighting(ctx, c, lock.object) }
	return lock, true
}

// BeginDelete takes the object's lock and guards its data. If it says to go on, the caller
// must release the lock. It says not to, with no error, if a successor has adopted the object,
// or if it stays behind in another account.
func (g *Gate) BeginDelete(
	ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse, object Object, summary string,
) (*Lock, bool) {
	c := call{
		object: object,
		prior:  req.Private,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	if isLeftBehind(ctx, c) {
		return nil, false
	}
	lock, ok := g.lock(ctx, c, summary)
	if !ok {
		return nil, false
	}

	lock.isGone = HasLosses(ctx, req.Private)
	if !g.mayDelete(ctx, c, lock, summary) {
		lock.Release()
		return nil, false
	}
	return lock, true
}

func (g *Gate) mayDelete(ctx context.Context, c call, lock *Lock, summary string) bool {
	// Each database is checked as it is deleted. A series is also checked first, so that it is refused whole.
	if c.object.hasMany() {
		c.diags.Append(g.guard(ctx, c.object.Contents))
		return !c.diags.HasError()
	}
	adoption, err := lock.FindAdoption(ctx, c.object.Database)
	if err != nil {
		c.diags.Append(diagnose.Failure(summary, err))
		return false
	}
	if adoption != nil {
		c.diags.Append(adoption.Warning)
	}
	return adoption == nil
}

// lock checks the account, and waits for the object's lock.
func (g *Gate) lock(ctx context.Context, c call, summary string) (*Lock, bool) {
	if c.diags.HasError() {
		return nil, false
	}
	g.hasApplied.Store(true)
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
	return &Lock{
		gate:   g,
		object: c.object,
		owner:  priorOwner(ctx, c),
		seen:   seen,
		unlock: unlock,
	}, true
}
