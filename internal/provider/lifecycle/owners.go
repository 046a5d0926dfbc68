package lifecycle

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// Intent is what one resource's plan does with databases.
type Intent struct {
	// Keeps are in the resource's state, and stay there.
	Keeps []string
	// Creates are made or adopted.
	Creates  []string
	Destroys []string
}

type verb int

const (
	keeps verb = iota
	creates
	destroys
)

// stake is one resource's part in one database.
type stake struct {
	database string
	verb     verb
	object   Object
	owner    ownership.Owner
}

// clashesWith reports whether two resources cannot both have their way. One may
// create what another destroys: that is a replacement, and the guard watches over it.
func (s stake) clashesWith(other stake) bool {
	switch {
	case s.verb == destroys:
		return other.verb == keeps
	case other.verb == destroys:
		return s.verb == keeps
	default:
		return true
	}
}

// owners holds the stakes of a plan's resources, by database.
type owners struct {
	mu     sync.Mutex
	stakes map[string][]stake
}

// add records a stake, and returns the earlier ones that it clashes with.
func (o *owners) add(added stake) []stake {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.stakes == nil {
		o.stakes = map[string][]stake{}
	}
	var clashes []stake
	for _, earlier := range o.stakes[added.database] {
		if added.clashesWith(earlier) {
			clashes = append(clashes, earlier)
		}
	}
	o.stakes[added.database] = append(o.stakes[added.database], added)
	return clashes
}

// Declare refuses a plan in which two resources manage one database, or returns nil.
// Resources have no names here, so each declares a database only once: the second
// plan of a replacement leaves out its predecessor's.
func (g *Gate) Declare(ctx context.Context, req resource.ModifyPlanRequest, object Object, intent Intent) diag.Diagnostic {
	if g.settings.ManyPlans {
		return nil // a second plan of one resource would look like a rival
	}
	var used []string
	if len(object.Uses) > 0 {
		used = g.retirements.addRetired(intent.Destroys)
	}
	owner := priorOwner(ctx, call{object: object, prior: req.Private})
	byVerb := [][]string{
		keeps:    intent.Keeps,
		creates:  intent.Creates,
		destroys: intent.Destroys,
	}
	var shared []string
	var rival Object
	for action, databases := range byVerb {
		for _, database := range databases {
			own := stake{database: database, verb: verb(action), object: object, owner: owner}
			for _, other := range g.owners.add(own) {
				if !g.isSpared(ctx, own) && !g.isSpared(ctx, other) {
					shared = append(shared, database)
					rival = other.object
					break
				}
			}
		}
	}
	if len(shared) == 0 {
		return g.refuseRetirement(ctx, anyResource, used)
	}
	switch {
	case len(object.Uses) > 0:
		return g.refuseRetirement(ctx, rival.Address.TypeName, shared)
	case len(rival.Uses) > 0:
		return g.refuseRetirement(ctx, object.Address.TypeName, shared)
	default:
		return twoOwnersRefusal(object, rival, shared)
	}
}

func twoOwnersRefusal(object, rival Object, shared []string) diag.Diagnostic {
	return diag.NewErrorDiagnostic("Two resources manage one database", fmt.Sprintf(
		"This %s and a %s in the same plan both manage %s, so one could delete what the other keeps.\n\n"+
			"Give one of them other names. If both are in the state, take one out of it "+
			"with a removed block that has destroy = false, or with terraform state rm.",
		object.Address.TypeName, rival.Address.TypeName, diagnose.List(shared)))
}

// isSpared reports whether a series will leave on the server a member that it is done with. In doubt it says no.
func (g *Gate) isSpared(ctx context.Context, s stake) bool {
	if s.verb != destroys || !s.object.hasMany() || len(s.object.Uses) > 0 || g.client == nil {
		return false
	}
	if restored, _ := archive.IsRestored(ctx, g.client, s.database); restored {
		return true
	}
	successor, _ := s.owner.Successor(ctx, g.client, s.database)
	return successor != nil
}
