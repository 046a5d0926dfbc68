package lifecycle

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// A database that is gone is an incident, not drift. Created again in silence, it would hide the loss.
// So it stays in the state, where no refresh can forget it, and each plan that keeps it fails.

const (
	// lastSeenKey holds how each of the resource's databases stood when it was last seen.
	lastSeenKey private.Key[map[string]lastSeen] = "last_seen"
	// lossesKey passes what a refresh found gone on to the plan.
	lossesKey private.Key[[]Loss] = "losses"
)

type lastSeen struct {
	Documents int64 `json:"documents"`
	Copies    int   `json:"copies"`
}

// Loss is a database of the state that the server does not have, and that is not created again unasked.
type Loss struct {
	Database string `json:"database"`
	// Documents is how many it held when last seen, or nil if the state does not say.
	Documents *int64 `json:"documents,omitempty"`
	// IsConfirmed is set if the server has one copy, or a majority of its nodes says that it is gone.
	IsConfirmed bool `json:"confirmed,omitempty"`
	// OtherAccount is the URL of the account that it was seen in, if the provider now reaches another.
	OtherAccount string `json:"other_account,omitempty"`
}

// HeldDocuments reports whether the database is known to have held any.
func (l Loss) HeldDocuments() bool { return l.Documents != nil && *l.Documents > 0 }

// Recreatable returns patterns of the resource's databases that the user has asked to have created again.
func (g *Gate) Recreatable(ctx context.Context, prior private.State) []string {
	if seen := sightingKey.Get(ctx, prior); seen != nil && seen.URL == g.settings.MovedFrom {
		return []string{"*"}
	}
	return g.settings.RecreateMissing
}

// FindLosses returns those of an object's missing databases that may not be created again.
func (g *Gate) FindLosses(ctx context.Context, prior private.State, object Object, missing []string) ([]Loss, error) {
	if object.Contents.ForceDestroy || len(missing) == 0 {
		return nil, nil
	}

	asked := g.Recreatable(ctx, prior)
	recorded := lastSeenIn(ctx, prior)
	var losses []Loss
	for _, name := range missing {
		if nameset.Matches(asked, name) {
			continue
		}
		isConfirmed, err := g.client.ConfirmGone(ctx, name)
		if err != nil {
			return nil, err
		}

		last, wasSeen := recorded[name]
		loss := Loss{Database: name, IsConfirmed: isConfirmed || last.Copies == 1}
		if wasSeen {
			loss.Documents = &last.Documents
		}
		if !wasSeen || loss.HeldDocuments() || !loss.IsConfirmed {
			losses = append(losses, loss)
		}
	}
	return losses, nil
}

// RecordLosses has the next plan refuse to keep databases that are gone.
func RecordLosses(ctx context.Context, next private.State, losses []Loss) diag.Diagnostics {
	if len(losses) == 0 && !HasLosses(ctx, next) {
		return nil
	}
	return lossesKey.Set(ctx, next, &losses)
}

func lossesIn(ctx context.Context, state private.State) []Loss {
	if losses := lossesKey.Get(ctx, state); losses != nil {
		return *losses
	}
	return nil
}

// HasLosses reports whether the last refresh found one of the resource's databases gone.
func HasLosses(ctx context.Context, state private.State) bool { return len(lossesIn(ctx, state)) > 0 }

// HasLossesBeyond is HasLosses for a plan that restores some databases.
func HasLossesBeyond(ctx context.Context, state private.State, restored []string) bool {
	return slices.ContainsFunc(lossesIn(ctx, state), func(loss Loss) bool {
		return loss.OtherAccount != "" || !slices.Contains(restored, loss.Database)
	})
}

// isLeftBehind reports whether the resource is in another account, and nothing in this one has its name.
// Destroying it then only takes it out of the state.
func isLeftBehind(ctx context.Context, c call) bool {
	return c.prior != nil && slices.ContainsFunc(lossesIn(ctx, c.prior), func(loss Loss) bool { return loss.OtherAccount != "" })
}

// RefuseLosses fails a plan that keeps a database which is gone, or returns nil.
// recovery says how this kind of resource gets its data back, or is given up.
func RefuseLosses(ctx context.Context, prior private.State, recovery string) diag.Diagnostic {
	losses := lossesIn(ctx, prior)
	if len(losses) == 0 || IsDestroying() {
		return nil
	}

	var names []string
	for _, loss := range losses {
		names = append(names, loss.Database)
	}
	if other := losses[0].OtherAccount; other != "" {
		return diag.NewErrorDiagnostic(otherAccountSummary, fmt.Sprintf(
			"The state has %s in the account at %s, and the server that the provider now reaches is another. "+
				"Nothing is created there unasked, since an empty database would hide that the data is missing.\n\n%s",
			diagnose.List(names), other, howToMove(other)))
	}
	return diag.NewErrorDiagnostic(fmt.Sprintf("The database %s is gone", diagnose.List(names)), fmt.Sprintf(
		"%s It is not created again unasked, since an empty one would hide the loss.\n\n%s\n\n%s",
		losses[0].describe(), recovery, HowToRecreate(names)))
}

// HowToRecreate gives the line that has databases created again.
func HowToRecreate(names []string) string {
	return "To create it again, empty, add this to the provider block for one apply:\n\n" +
		"  recreate_missing = " + hcltext.List(names)
}

func (l Loss) describe() string {
	text := "The server does not have it, and the state does not say what it held."
	if l.Documents != nil {
		text = fmt.Sprintf("The server does not have it. It held %s when it was last seen.",
			diagnose.Count(*l.Documents, "document"))
	}
	if !l.IsConfirmed {
		text += " This server does not let each node be asked, so the answer may be from one that has not heard of it yet. " +
			"After an outage, wait and plan again: creating it through such a node can empty it for good."
	}
	return text
}

func lastSeenIn(ctx context.Context, state private.State) map[string]lastSeen {
	if recorded := lastSeenKey.Get(ctx, state); recorded != nil {
		return *recorded
	}
	return nil
}

// DocumentsSeen returns how many documents each of a resource's databases held when it was last seen.
func DocumentsSeen(ctx context.Context, state private.State) map[string]*int64 {
	counts := map[string]*int64{}
	for name, last := range lastSeenIn(ctx, state) {
		counts[name] = &last.Documents
	}
	return counts
}

// recordContents stores how some of the object's databases stand. The record of any other that it still has stays.
func (g *Gate) recordContents(ctx context.Context, c call, names []string) error {
	if len(names) == 0 {
		return nil
	}
	infos, err := g.client.KnownInfos(ctx, names)
	if err != nil {
		return err
	}

	before := lastSeenIn(ctx, c.next)
	now := map[string]lastSeen{}
	for _, name := range c.object.Contents.Databases {
		last, wasSeen := before[name]
		info, isSeen := infos[name]
		// Documents leave tombstones, so a copy that shows neither has yet to catch up.
		mayLag := wasSeen && info.IsClustered() && info.Documents <= c.object.Designs && info.DeletedDocuments == 0
		switch {
		case isSeen && !mayLag:
			now[name] = lastSeen{Documents: max(info.Documents-c.object.Designs, 0), Copies: info.Cluster.Copies}
		case wasSeen:
			now[name] = last
		}
	}

	if !maps.Equal(before, now) {
		c.diags.Append(lastSeenKey.Set(ctx, c.next, &now)...)
	}
	return nil
}
