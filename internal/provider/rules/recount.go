package rules

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/policy"
)

// Other provider blocks may be creating databases in the same account. So an apply takes only
// a part of the room that it last saw, and near the limit it counts before every create.
const (
	maxAllowance = 50
	// rivals is how many applies at once the allowance leaves room for.
	rivals = 4
	// nearLimit is the room below which there is no allowance.
	nearLimit = 20
)

// Admit counts a growth at apply, and applies the account-wide rules. Call it before the first write,
// and call created as soon as the databases exist or never will: until then, other creates may have to wait.
func (t *Tally) Admit(ctx context.Context, growth Growth) (created func(), diags diag.Diagnostics) {
	growth.MayBeApplying = true
	diags = t.admit(ctx, growth)
	isJudged := len(growth.Creates) > 0 && !growth.IsRoll && !t.isWaived(growth.Exempt, policy.DatabaseLimit)
	if diags.HasError() || !isJudged || t.client == nil {
		return func() {}, diags
	}

	if err := t.creating.Acquire(ctx, 1); err != nil {
		return func() {}, countFailure(err)
	}
	if t.spend(int64(len(growth.Creates))) {
		t.creating.Release(1)
		return func() {}, diags
	}

	unlock, err := ownership.LockCreating(ctx, t.client.URL())
	created = sync.OnceFunc(func() {
		unlock()
		t.creating.Release(1)
	})
	if err == nil {
		err = t.count(ctx, t.client.ListDatabases)
	}
	if err != nil {
		return created, countFailure(err)
	}
	t.allowance = min(maxAllowance, t.counts.Room()/rivals)
	return created, t.admit(ctx, growth)
}

// spend takes some creates from the allowance, if it covers them.
func (t *Tally) spend(creates int64) bool {
	room := t.counts.Room()
	if room < nearLimit || creates > min(t.allowance, room/rivals) {
		return false
	}
	t.allowance -= creates
	return true
}
