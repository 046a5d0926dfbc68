package objectstore

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/lifecycle"
)

const coldAdvice = "Have the store restore the object first, which can take hours. " +
	"A new archive is read back before it counts, so such a rule must wait at least 1 day"

// archiveRules remembers each bucket's lifecycle rules, since a listing may meet many cold objects.
type archiveRules struct {
	mu       sync.Mutex
	byBucket map[string][]lifecycle.Rule
}

// of returns no rules if the credentials may not read them.
func (a *archiveRules) of(ctx context.Context, client *minio.Client, bucket string) []lifecycle.Rule {
	a.mu.Lock()
	defer a.mu.Unlock()
	rules, isKnown := a.byBucket[bucket]
	if isKnown {
		return rules
	}
	if configuration, err := client.GetBucketLifecycle(ctx, bucket); err == nil {
		rules = configuration.Rules
	}
	a.byBucket[bucket] = rules
	return rules
}

// explainCold returns the error of an object in cold storage, with the rules that may have put it there.
func (s s3) explainCold(ctx context.Context, at Location) error {
	var named string
	for _, rule := range s.rules.of(ctx, s.client, at.Bucket) {
		prefix := cmp.Or(rule.Prefix, rule.RuleFilter.Prefix, rule.RuleFilter.And.Prefix)
		if rule.Status != "Enabled" || rule.Transition.StorageClass == "" || !strings.HasPrefix(keyOf(at), prefix) {
			continue
		}
		when := fmt.Sprintf("after %d days", rule.Transition.Days)
		if !rule.Transition.IsDateNull() {
			when = "from " + rule.Transition.Date.Format("2006-01-02")
		}
		named += fmt.Sprintf("The rule %q moves objects to %s %s. ", rule.ID, rule.Transition.StorageClass, when)
	}
	return fmt.Errorf("cannot read %s: %w. %s%s", at, ErrColdStorage, named, coldAdvice)
}
