package lifecycle

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// sinceKey holds when the resource was created or imported.
const sinceKey private.Key[time.Time] = "since"

// claims holds the time of each claim that this apply has made. That serves even where the server keeps none.
type claims struct {
	made sync.Map
}

type claimed struct {
	database string
	subject  string
}

func (c *claims) add(database string, owner ownership.Owner) {
	c.made.Store(claimed{database: database, subject: owner.Subject}, owner.Since)
}

// succeed reports whether this apply has claimed the owner's object for a later resource.
func (c *claims) succeed(database string, owner ownership.Owner) bool {
	made, _ := c.made.Load(claimed{database: database, subject: owner.Subject})
	since, found := made.(time.Time)
	return found && !owner.Since.IsZero() && since.After(owner.Since)
}

// Claim records in a database that this resource has adopted the object. With
// create_before_destroy, that keeps the resource that it replaces from deleting it.
func (l *Lock) Claim(ctx context.Context, database string) error {
	l.gate.claims.add(database, l.owner)
	return l.owner.Claim(ctx, l.gate.client, database)
}

// Adoption is a later resource's claim on an object.
type Adoption struct {
	// Warning is nil if this apply made the claim, since that is an ordinary replacement.
	Warning diag.Diagnostic
}

// FindAdoption returns nil unless a later resource has claimed the object in a database.
func (l *Lock) FindAdoption(ctx context.Context, database string) (*Adoption, error) {
	if l.gate.claims.succeed(database, l.owner) {
		return &Adoption{}, nil
	}
	successor, err := l.owner.Successor(ctx, l.gate.client, database)
	if err != nil || successor == nil {
		return nil, err
	}
	summary := fmt.Sprintf("%s was left in place: %s in %q", l.object.Address.TypeName, l.object.Subject, database)
	return &Adoption{Warning: diagnose.Warning(summary,
		"It is out of this state, and still on the server, in %q. Another resource, in this "+
			"configuration or another, adopted it at %s. Destroy that resource to remove it. "+
			"If that one is abandoned, import the object again and destroy it.",
		database, successor.Since.Format(time.RFC3339))}, nil
}

// priorOwner returns the owner as the request's private state has it.
func priorOwner(ctx context.Context, c call) ownership.Owner {
	owner := ownership.Owner{Subject: c.object.Subject}
	if c.prior == nil {
		return owner
	}
	if since := sinceKey.Get(ctx, c.prior); since != nil {
		owner.Since = *since
	}
	return owner
}

// startOwnership records that the resource owns its object from now on, and returns that time.
// An ownership that has started already keeps its time.
func startOwnership(ctx context.Context, c call) time.Time {
	if since := sinceKey.Get(ctx, c.next); since != nil {
		return *since
	}
	now := time.Now().UTC()
	c.diags.Append(sinceKey.Set(ctx, c.next, &now)...)
	return now
}
