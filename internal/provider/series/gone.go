package series

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/private"
)

// recovery is how a series gets back a member that is gone.
const recovery = "To bring it back, give the series its backup, which cloudant_archives lists:\n\n" +
	"  restore_from = { <name> = \"s3://…\" }"

// judgeMissing gives the state the members that the server has, and those that are lost, which it returns.
func (r *seriesResource) judgeMissing(
	ctx context.Context, prior private.State, state *model, report members.Report, now time.Time, diags *diag.Diagnostics,
) ([]lifecycle.Loss, error) {
	naming := state.naming()
	missing := nameset.Without(state.members(), report.Present)
	past := naming.Past(missing, now)
	// A plan reports those that start still asks for.
	diags.Append(goneWarning(state, state.schedule().Lost(past, now),
		"Its archives and backups are where they were. To have an empty one, set start."))

	losses, err := r.gate.FindLosses(ctx, prior, state.object(), nameset.Without(missing, past))
	if err != nil {
		return nil, err
	}
	// A future member is created again, unless it held documents that another node may still have.
	current := naming.Name(naming.Period.Box(now))
	losses = slices.DeleteFunc(losses, func(loss lifecycle.Loss) bool {
		return loss.Database != current && (loss.IsConfirmed || !loss.HeldDocuments())
	})

	var lost []string
	for _, loss := range losses {
		lost = append(lost, loss.Database)
	}
	state.fromAPI(report, lost)
	return losses, nil
}

// goneWarning reports past members that are gone, or returns nil.
func goneWarning(m *model, gone []string, advice string) diag.Diagnostic {
	if len(gone) == 0 {
		return nil
	}
	return diagnose.Warning(fmt.Sprintf("Members of the series %s are gone", m.Prefix),
		"The server no longer has %s. A past member is never created again unasked. %s", diagnose.List(gone), advice)
}
