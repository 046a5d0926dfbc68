package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// ErrGone tells Refresh that what the server returned does not hold the object.
var ErrGone = errors.New("the server does not have it")

// errLost says that the object is gone, and stays in the state for the plan to refuse.
var errLost = errors.New("it is gone, and is not created again unasked")

// Reader is a resource's own part of a refresh.
type Reader[T any] struct {
	State *T
	// Object describes the state. It is asked again after Load.
	Object func() Object
	// Load updates the state from the server.
	Load func() error

	// saved, if set, is called once what Load found is the state.
	saved func()
}

// Refresh loads the state, and saves it with a record of where the object was seen.
// Only the server's own "not found", or ErrGone, removes the resource from the state.
// A database must also be one that may be created again.
// Without a server, or in another account that has an object of that name, the state stands.
func Refresh[T any](ctx context.Context, g *Gate, req resource.ReadRequest, resp *resource.ReadResponse, reader Reader[T]) {
	c := call{
		object: reader.Object(),
		prior:  req.Private,
		next:   resp.Private,
		diags:  &resp.Diagnostics,
	}
	// The framework wants an identity even of a resource that is gone, and OpenTofu sends none.
	if resp.Identity != nil && resp.Identity.Raw.IsNull() {
		c.diags.Append(c.object.Address.Identify(ctx, resp.State, resp.Identity)...)
	}
	startOwnership(ctx, c) // an import has none yet
	if c.diags.HasError() || g.client == nil {
		return
	}

	before := *reader.State
	c.diags.Append(RecordLosses(ctx, c.next, nil)...)
	err := g.load(ctx, c, reader.Object, reader.Load)
	other := asOtherAccount(err)
	switch {
	case isGone(err):
		resp.State.RemoveResource(ctx)
		c.diags.Append(predecessorKey.Set(ctx, c.next, nil)...)
		c.diags.Append(sightingKey.Set(ctx, c.next, nil)...)
		return
	case errors.Is(err, errLost):
		if !isLeftBehind(ctx, call{prior: c.next}) {
			reader.save(ctx, resp, before)
		}
	case other != nil:
		c.diags.Append(otherAccountWarning(other))
	case err != nil:
		id := address.ID(c.object.Address.PartsIn(ctx, resp.State, c.diags)...)
		c.diags.Append(diagnose.Failure(fmt.Sprintf("Cannot read %s %q", c.object.Address.TypeName, id), err))
	case c.diags.HasError():
		// The model may be half filled.
	default:
		reader.save(ctx, resp, before)
	}
	g.refreshed.remember(ctx, c, other != nil)
}

func (r Reader[T]) save(ctx context.Context, resp *resource.ReadResponse, before T) {
	// Encoding is most of the cost of an uneventful refresh.
	if !reflect.DeepEqual(before, *r.State) {
		resp.Diagnostics.Append(resp.State.Set(ctx, r.State)...)
	}
	if r.saved != nil {
		r.saved()
	}
}

// load runs a resource's load if the state is this account's, and records the sighting.
func (g *Gate) load(ctx context.Context, c call, describe func() Object, load func() error) error {
	seen := priorSighting(ctx, c)
	if seen != nil && seen.URL == g.settings.MovedFrom {
		seen = nil
	}
	if seen != nil {
		err := g.account.Check(ctx, *seen)
		if other := asOtherAccount(err); other != nil {
			return g.lookInOtherAccount(ctx, c, other, load)
		}
		if err != nil {
			return err
		}
	}

	err := load()
	if isGone(err) {
		return cmp.Or(g.keepLost(ctx, c, ""), err)
	}
	if err != nil {
		return err
	}
	c.object = describe()
	return g.recordSighting(ctx, c, seen)
}

// lookInOtherAccount returns ErrGone, with a warning, if nothing there has the object's name.
// Nothing can then be harmed, and the resource may start afresh, unless it has data to lose.
func (g *Gate) lookInOtherAccount(ctx context.Context, c call, other *ownership.OtherAccountError, load func() error) error {
	var err error
	if c.object.hasMany() {
		err = g.findAny(ctx, c.object.databases())
	} else {
		err = load()
	}
	if !isGone(err) {
		return other
	}
	if err := g.keepLost(ctx, c, other.Seen); err != nil {
		return err
	}
	c.diags.Append(leftBehindWarning(other))
	return ErrGone
}

// keepLost returns errLost if an object that is gone has a database which may not be created again.
func (g *Gate) keepLost(ctx context.Context, c call, otherAccount string) error {
	if c.object.IsImport {
		return nil
	}
	losses, err := g.FindLosses(ctx, c.prior, c.object, c.object.Contents.Databases)
	if err != nil || len(losses) == 0 {
		return err
	}

	for i := range losses {
		losses[i].OtherAccount = otherAccount
	}
	c.diags.Append(RecordLosses(ctx, c.next, losses)...)
	return errLost
}

// findAny returns ErrGone if none of the databases exists.
func (g *Gate) findAny(ctx context.Context, databases []string) error {
	present, err := g.client.KnownCreations(ctx, databases)
	if err == nil && len(present) == 0 {
		return ErrGone
	}
	return err
}

func isGone(err error) bool {
	return cloudant.IsNotFound(err) || errors.Is(err, ErrGone)
}
