package lifecycle

import (
	"context"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/rollout"
)

// markKey holds how the database stood when the object's design document was last as the state has it.
const markKey private.Key[drift.Mark] = "mark"

// DesignReader is the part of a refresh that belongs to a resource which lives in a design document.
type DesignReader[T any] struct {
	State *T
	// Object must have its DesignDocument.
	Object func() Object
	// Load updates the state from the design document, and from nothing else. It may be called twice, or not at all.
	Load func(stored rollout.Stored, databasePartitioned bool) error
}

// RefreshDesign is Refresh at the cost of what changed: no request for a database
// that nobody wrote to, and one for all the resources in any other.
func RefreshDesign[T any](
	ctx context.Context, g *Gate, req resource.ReadRequest, resp *resource.ReadResponse, reader DesignReader[T],
) {
	earlier := markKey.Get(ctx, req.Private)
	var now *drift.Mark
	Refresh(ctx, g, req, resp, Reader[T]{
		State:  reader.State,
		Object: reader.Object,
		Load: func() (err error) {
			// An import has no state to confirm. A gate that outlasts its plan would answer from an earlier one.
			isImport := sightingKey.Get(ctx, req.Private) == nil
			if isImport || g.settings.ManyPlans {
				return reader.loadByID(ctx, g)
			}
			now, err = reader.loadIfChanged(ctx, g, earlier)
			return err
		},
		saved: func() {
			resp.Diagnostics.Append(g.recordSize(ctx, reader.Object().Database, resp.Private)...)
			if now != earlier {
				resp.Diagnostics.Append(markKey.Set(ctx, resp.Private, now)...)
			}
		},
	})
}

// loadIfChanged returns the mark that goes with the state, or nil.
func (r DesignReader[T]) loadIfChanged(ctx context.Context, g *Gate, earlier *drift.Mark) (*drift.Mark, error) {
	object := r.Object()
	now, unchanged, err := g.watcher.Check(ctx, object.Database, earlier)
	if err != nil || unchanged {
		return now, err
	}
	partitioned, err := g.client.IsPartitioned(ctx, object.Database)
	if err != nil {
		return nil, err
	}
	if stored, found := g.watcher.Glance(ctx, object.Database, object.DesignDocument); found {
		before := *r.State
		if r.Load(stored, partitioned) == nil && reflect.DeepEqual(before, *r.State) {
			return now, nil
		}
		*r.State = before
	}
	return now, r.loadByID(ctx, g)
}

// loadByID reads from a majority of a cluster's copies.
func (r DesignReader[T]) loadByID(ctx context.Context, g *Gate) error {
	object := r.Object()
	partitioned, err := g.client.IsPartitioned(ctx, object.Database)
	if err != nil {
		return err
	}
	stored, err := rollout.Read(ctx, g.client, object.Database, object.DesignDocument)
	if err != nil {
		return err
	}
	return r.Load(stored, partitioned)
}

// recordCreationMark records which database a create has written its design document to.
func recordCreationMark(ctx context.Context, c call) {
	seen := sightingKey.Get(ctx, c.next)
	if c.object.DesignDocument == "" || seen == nil {
		return
	}
	if creation, ok := seen.Databases[c.object.Database]; ok {
		c.diags.Append(markKey.Set(ctx, c.next, &drift.Mark{Creation: creation})...)
	}
}

// dropMark makes the next refresh look, whatever an update does or leaves half done.
func dropMark(ctx context.Context, c call) {
	if c.object.DesignDocument != "" {
		c.diags.Append(markKey.Set(ctx, c.next, nil)...)
	}
}
