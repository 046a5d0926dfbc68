package provider

import (
	"context"
	"fmt"
	"math"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
)

// growth is one resource's change to the account's set of databases.
type growth struct {
	policy.Change
	at     path.Path
	exempt types.Map
}

// loadLedger starts from an empty account while the server is not known.
func (r *run) loadLedger(ctx context.Context) (*policy.Ledger, error) {
	defer r.lock("ledger")()
	if r.ledger != nil {
		return r.ledger, nil
	}
	var existing []string
	var serverCap int64
	if r.client != nil {
		var err error
		if existing, err = r.client.KnownDatabases(ctx); err != nil {
			return nil, err
		}
		if serverCap, err = r.client.DatabaseCap(ctx); err != nil {
			return nil, err
		}
	}
	limit := r.maxDatabases
	if r.limitUnknown {
		limit = math.MaxInt64
	}
	r.ledger = policy.NewLedger(existing, limit, serverCap)
	return r.ledger, nil
}

// admit applies the account-wide rules to a growth, before its first write.
func (r *run) admit(ctx context.Context, g growth) (diags diag.Diagnostics) {
	if len(g.Creates)+g.Unnamed == 0 {
		return nil
	}
	g.WaivesLimit = r.allowExemptions && waives(g.exempt, policy.DatabaseLimit)
	g.WaivesFamily = g.WaivesFamily || r.allowExemptions && waives(g.exempt, policy.PerUserDatabase)
	ledger, err := r.loadLedger(ctx)
	if cloudant.IsForbidden(err) && g.WaivesLimit {
		return nil // credentials that are scoped to a few databases cannot count the rest
	} else if err != nil {
		return failed(fmt.Sprintf("Cannot count the account's databases [%s]", policy.DatabaseLimit), err)
	}
	verdict := ledger.Record(g.Change)
	if v := verdict.OverCap; v != nil {
		b := breach{Violation: *v, at: g.at}
		diags.Append(r.refuse(b, v.Message+"\n\nNo waiver lifts the server's cap. Remove databases, or ask IBM support to raise it."))
	}
	for _, v := range verdict.Violations {
		b := breach{Violation: v, at: g.at}
		detail := b.explained()
		if !r.allowExemptions {
			detail = v.Message + "\n\n" + v.Rule.Rule().Advice + "\n\n" + waiverRefused
		}
		diags.Append(r.refuse(b, detail))
	}
	return diags
}

// admitAtPlan is admit, but silent once the plan has failed on a rule often
// enough: the fault is the account's, not each resource's.
func (r *run) admitAtPlan(ctx context.Context, g growth) (diags diag.Diagnostics) {
	for _, d := range r.admit(ctx, g) {
		if r.countReport("plan "+d.Summary()) <= fullReports {
			diags.Append(d)
		}
	}
	return diags
}

// deleteDatabase also makes room for what the same apply creates next.
func (r *run) deleteDatabase(ctx context.Context, doomed cloudant.Database) error {
	if err := r.client.DeleteDatabase(ctx, doomed); err != nil {
		return err
	}
	r.deleted.set(doomed.Name, true)
	if ledger, err := r.loadLedger(ctx); err == nil { // without a ledger, nothing is created
		ledger.Deleted(doomed.Name)
	}
	return nil
}
