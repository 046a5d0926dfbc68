package rules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/sync/semaphore"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// Growth is one resource's change to the account's set of databases.
type Growth struct {
	policy.LedgerEntry
	// At is the attribute that an error points to.
	At     path.Path
	Exempt types.Map
}

// Tally counts the databases that the resources of one plan or one apply add to the account.
type Tally struct {
	client   *cloudant.Client
	reporter *Reporter
	// planErrors counts the errors of AdmitAtPlan by their summaries.
	planErrors  counter[string]
	warnedOfCap atomic.Bool

	// loading guards ledger, which is read from the server on first use.
	loading *semaphore.Weighted
	ledger  *policy.Ledger
}

// NewTally returns a tally of the client's account, or of an empty one if the client is nil.
func NewTally(client *cloudant.Client, reporter *Reporter) *Tally {
	return &Tally{
		client:   client,
		reporter: reporter,
		loading:  semaphore.NewWeighted(1),
	}
}

// Admit counts a growth and applies the account-wide rules. Call it before the first write.
func (t *Tally) Admit(ctx context.Context, growth Growth) diag.Diagnostics {
	if len(growth.Creates)+growth.Unnamed == 0 {
		return nil
	}
	allowExemptions := t.reporter.settings.AllowExemptions
	growth.WaivesLimit = allowExemptions && waives(growth.Exempt, policy.DatabaseLimit)
	if allowExemptions && waives(growth.Exempt, policy.PerUserDatabase) {
		growth.WaivesFamily = true
	}

	ledger, err := t.loadLedger(ctx)
	if cloudant.IsForbidden(err) && growth.WaivesLimit {
		return nil // credentials that are scoped to a few databases cannot count the rest
	}
	if err != nil {
		summary := fmt.Sprintf("Cannot count the account's databases [%s]", policy.DatabaseLimit)
		return diag.Diagnostics{diagnose.Failure(summary, err)}
	}
	verdict := ledger.Record(growth.LedgerEntry)
	diags := t.report(verdict, growth.At)
	diags.Append(t.warnOfGen2Cap(ctx, verdict))
	return diags
}

// warnOfGen2Cap warns, once, of passing a cap that no endpoint reports and that may have been
// raised. In an account that is past it already, it has been.
func (t *Tally) warnOfGen2Cap(ctx context.Context, verdict policy.Verdict) diag.Diagnostic {
	const usualCap = cloudant.Gen2DatabaseCap
	passesCap := verdict.Before <= usualCap && verdict.After > usualCap
	if !passesCap || t.client == nil || !t.client.IsGen2(ctx) || t.warnedOfCap.Swap(true) {
		return nil
	}
	return diagnose.Warning("The plan may pass the instance's cap on databases",
		"The account has %s, and this plan takes it to at least %d. "+
			"A Gen 2 instance has a cap of %d, and refuses each create beyond it with HTTP 403.\n\n"+
			"IBM support can raise the cap. If it has, there is nothing to do: the instance does not report its cap.",
		diagnose.Count(verdict.Before, "database"), verdict.After, usualCap)
}

// AdmitAtPlan is Admit, but falls silent once the plan has failed on a rule often
// enough: the fault is the account's, and not each resource's.
func (t *Tally) AdmitAtPlan(ctx context.Context, growth Growth) diag.Diagnostics {
	var diags diag.Diagnostics
	for _, refusal := range t.Admit(ctx, growth) {
		if t.planErrors.add(refusal.Summary()) <= fullReports {
			diags.Append(refusal)
		}
	}
	return diags
}

// Deleted makes room for what the same apply creates next.
func (t *Tally) Deleted(ctx context.Context, name string) {
	// If the ledger cannot be loaded, Admit says so.
	if ledger, err := t.loadLedger(ctx); err == nil {
		ledger.Deleted(name)
	}
}

// Limit returns the policy's max_databases, or the server's own cap if that is lower.
func (t *Tally) Limit(ctx context.Context) (int64, error) {
	serverCap, err := t.client.DatabaseCap(ctx)
	if err != nil {
		return 0, err
	}
	limit := t.reporter.settings.MaxDatabases
	return min(limit, cmp.Or(serverCap, limit)), nil
}

func (t *Tally) report(verdict policy.Verdict, at path.Path) diag.Diagnostics {
	var diags diag.Diagnostics
	if verdict.OverCap != nil {
		breach := Breach{Violation: *verdict.OverCap, At: at}
		diags.Append(t.reporter.refuse(breach, breach.Message+
			"\n\nNo waiver lifts the server's cap. Remove databases, or ask IBM support to raise it."))
	}
	for _, violation := range verdict.Violations {
		breach := Breach{Violation: violation, At: at}
		detail := breach.detailOfferingWaiver()
		if !t.reporter.settings.AllowExemptions {
			detail = breach.detailRefusingWaiver()
		}
		diags.Append(t.reporter.refuse(breach, detail))
	}
	return diags
}

func (t *Tally) loadLedger(ctx context.Context) (*policy.Ledger, error) {
	if err := t.loading.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.loading.Release(1)
	if t.ledger != nil {
		return t.ledger, nil
	}

	limit := t.reporter.settings.MaxDatabases
	if t.reporter.settings.LimitUnknown {
		limit = math.MaxInt64
	}
	if t.client == nil {
		t.ledger = policy.NewLedger(nil, limit, 0)
		return t.ledger, nil
	}
	existing, err := t.client.KnownDatabases(ctx)
	if err != nil {
		return nil, err
	}
	serverCap, err := t.client.DatabaseCap(ctx)
	if err != nil {
		return nil, err
	}
	t.ledger = policy.NewLedger(existing, limit, serverCap)
	return t.ledger, nil
}
