package lifecycle

import (
	"cmp"
	"context"
	"sync"
	"time"

	"terraform-provider-cloudant/internal/ownership"
)

// A tainted resource is refreshed, and then planned as if it were new. Its Delete gets the
// private state of that plan, not its own. So what a refresh knew is kept for the plan.

// objectKey is the same for two resources only if they address the same object.
type objectKey struct {
	typeName string
	lock     LockKey
	subject  string
}

func (o Object) key() objectKey {
	return objectKey{typeName: o.Address.TypeName, lock: o.Lock, subject: o.Subject}
}

// record is the gate's part of a resource's private state.
type record struct {
	since *time.Time
	seen  *ownership.Sighting
}

// refreshed holds the records of the resources that this run has refreshed.
type refreshed struct {
	mu    sync.Mutex
	byKey map[objectKey]record
	// foreign is any sighting of another account.
	foreign *ownership.Sighting
}

func (r *refreshed) remember(ctx context.Context, c call, isForeign bool) {
	kept := record{
		since: sinceKey.Get(ctx, c.next),
		seen:  sightingKey.Get(ctx, c.next),
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byKey == nil {
		r.byKey = map[objectKey]record{}
	}
	r.byKey[c.object.key()] = kept
	if isForeign {
		r.foreign = kept.seen
	}
}

// passOn gives the plan of a new object the record of the one that it may replace, and
// returns that one's sighting. A real create takes no notice of the record.
func (r *refreshed) passOn(ctx context.Context, c call) *ownership.Sighting {
	r.mu.Lock()
	kept := r.byKey[c.object.key()]
	// One that was tainted and renamed cannot be found. It is safer to take it for foreign.
	seen := cmp.Or(kept.seen, r.foreign)
	r.mu.Unlock()

	if seen != nil {
		c.diags.Append(sinceKey.Set(ctx, c.next, kept.since)...)
		c.diags.Append(sightingKey.Set(ctx, c.next, seen)...)
	}
	return kept.seen
}

// HasRefreshed reports whether this run has refreshed an object, which an apply never has.
func (g *Gate) HasRefreshed(object Object) bool {
	g.refreshed.mu.Lock()
	defer g.refreshed.mu.Unlock()
	_, found := g.refreshed.byKey[object.key()]
	return found
}
