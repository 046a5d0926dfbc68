package rules

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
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
	policy.TallyEntry
	// At is the attribute that an error points to.
	At     path.Path
	Exempt types.Map
	// MayBeApplying is set unless this run is known to be a plan. Terraform plans each change again as it applies it.
	MayBeApplying bool
}

// Tally counts the databases that the resources of one plan or one apply add to the account.
type Tally struct {
	client   *cloudant.Client
	reporter *Reporter
	counts   *policy.Tally
	// planErrors counts the errors at plan by their summaries.
	planErrors  counter[string]
	warnedOfCap atomic.Bool

	// loading guards isLoaded. The account is read when the first entry needs it.
	loading  *semaphore.Weighted
	isLoaded bool

	// creating guards allowance, which is how many databases may be created before the account is counted again.
	creating  *semaphore.Weighted
	allowance int64
}

// NewTally returns a tally of the client's account, or of an empty one if the client is nil.
func NewTally(client *cloudant.Client, reporter *Reporter) *Tally {
	limit := reporter.settings.MaxDatabases
	if reporter.settings.LimitUnknown {
		limit = math.MaxInt64
	}
	return &Tally{
		client:    client,
		reporter:  reporter,
		counts:    policy.NewTally(limit),
		loading:   semaphore.NewWeighted(1),
		creating:  semaphore.NewWeighted(1),
		allowance: maxAllowance,
	}
}

// AdmitAtPlan counts a growth and applies the account-wide rules.
func (t *Tally) AdmitAtPlan(ctx context.Context, growth Growth) diag.Diagnostics {
	return t.abridge(t.admit(ctx, growth))
}

// AdmitDesign counts a design document or an index, whether the plan changes it or not,
// and applies per_user_database to the databases that share it. It makes no request.
func (t *Tally) AdmitDesign(database, signature string, at path.Path, exempt types.Map) diag.Diagnostics {
	if database == "" || signature == "" {
		return nil
	}
	violation := t.counts.RecordDesign(policy.Design{
		Database:     database,
		Signature:    signature,
		WaivesFamily: t.isWaived(exempt, policy.PerUserDatabase),
	})
	return t.abridge(t.report(policy.Verdict{Family: violation}, at))
}

// abridge falls silent once the plan has failed on a rule often enough: the fault is the account's, and not each resource's.
func (t *Tally) abridge(diags diag.Diagnostics) diag.Diagnostics {
	return slices.DeleteFunc(diags, func(d diag.Diagnostic) bool {
		return d.Severity() == diag.SeverityError && t.planErrors.add(d.Summary()) > fullReports
	})
}

func (t *Tally) admit(ctx context.Context, growth Growth) diag.Diagnostics {
	growth.WaivesLimit = t.isWaived(growth.Exempt, policy.DatabaseLimit)
	growth.WaivesFamily = growth.WaivesFamily || t.isWaived(growth.Exempt, policy.PerUserDatabase)
	if !growth.IsIdle() {
		err := t.load(ctx)
		if cloudant.IsForbidden(err) && growth.WaivesLimit {
			return nil // credentials that are scoped to a few databases cannot count the rest
		}
		if err != nil {
			return countFailure(err)
		}
	}

	verdict := t.counts.Record(growth.TallyEntry)
	if growth.Outlook != nil && t.reporter.settings.ManyPlans {
		t.counts.ForgetGrowthToCome() // the next series may be another plan's
	}
	if growth.IsRoll && growth.MayBeApplying {
		// The plan has passed. To stop a roll now, for what others add, would stop the application's writes.
		verdict.Family = nil
		verdict.OverLimit = nil
	}
	diags := t.report(verdict, growth.At)
	if !growth.IsIdle() {
		diags.Append(t.warnOfGen2Cap(ctx, verdict))
	}
	return diags
}

func (t *Tally) isWaived(exempt types.Map, rule policy.RuleID) bool {
	return t.reporter.settings.AllowExemptions && waives(exempt, rule)
}

func countFailure(err error) diag.Diagnostics {
	summary := fmt.Sprintf("Cannot count the account's databases [%s]", policy.DatabaseLimit)
	return diag.Diagnostics{diagnose.Failure(summary, err)}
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
		"The account has %s, and this plan takes it to at least %d, now or as its series grow. "+
			"A Gen 2 instance has a cap of %d, and refuses each create beyond it with HTTP 403.\n\n"+
			"IBM support can raise the cap. If it has, there is nothing to do: the instance does not report its cap.",
		diagnose.Count(verdict.Before, "database"), verdict.After, usualCap)
}

// Deleted makes room for what the same apply creates next.
func (t *Tally) Deleted(ctx context.Context, name string) {
	// If the account cannot be read, the next create says so.
	if err := t.load(ctx); err == nil {
		t.counts.Deleted(name)
	}
}

// Planned returns the databases that the plan creates so far, and whether those are all of them.
func (t *Tally) Planned() (names []string, areAllNamed bool) { return t.counts.Planned() }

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
	for _, breach := range Breaches(at, "", verdict.Family, verdict.OverLimit) {
		detail := breach.detailOfferingWaiver()
		if !t.reporter.settings.AllowExemptions {
			detail = breach.detailRefusingWaiver()
		}
		diags.Append(t.reporter.refuse(breach, detail))
	}
	for _, breach := range Breaches(at, "", verdict.RollsOverLimit) {
		diags.AddAttributeWarning(at, breach.summary(), breach.detail(
			"The roll goes ahead, since the application could not write without it. A plan that adds more will fail."))
	}
	return diags
}

// load counts the account's databases, the first time that it is called.
func (t *Tally) load(ctx context.Context) error {
	if err := t.loading.Acquire(ctx, 1); err != nil {
		return err
	}
	defer t.loading.Release(1)
	if t.isLoaded || t.client == nil {
		return nil
	}
	err := t.count(ctx, t.client.KnownDatabases)
	t.isLoaded = err == nil
	return err
}

func (t *Tally) count(ctx context.Context, list func(context.Context) ([]string, error)) error {
	existing, err := list(ctx)
	if err != nil {
		return err
	}
	serverCap, err := t.client.DatabaseCap(ctx)
	if err != nil {
		return err
	}
	t.counts.Count(existing, serverCap)
	return nil
}
