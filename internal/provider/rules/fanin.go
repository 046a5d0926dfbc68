package rules

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"golang.org/x/sync/semaphore"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// FanIn counts the replications into each database: the server's and this plan's together.
type FanIn struct {
	client   *cloudant.Client
	reporter *Reporter

	// counting guards targets, which is read from the server on first use.
	counting *semaphore.Weighted
	// targets holds the URL of each replication's target, by the replication's name.
	targets map[string]string
}

// NewFanIn returns a count that starts from the server's replications, or from none if the client is nil.
func NewFanIn(client *cloudant.Client, reporter *Reporter) *FanIn {
	return &FanIn{
		client:   client,
		reporter: reporter,
		counting: semaphore.NewWeighted(1),
	}
}

// Admit counts a planned replication, and applies replication_fan_in to its target.
func (f *FanIn) Admit(ctx context.Context, name, targetURL string, exempt types.Map) diag.Diagnostics {
	counts, err := f.add(ctx, name, targetURL)
	if err != nil {
		return diag.Diagnostics{diagnose.Failure("Cannot count the replications", err)}
	}
	target := policy.ReplicationTarget(targetURL)
	breaches := Breaches(path.Root("target"), "", policy.Defaults.CheckFanIn(target, counts[target]))
	if diags := f.reporter.Enforce(exempt, breaches, nil); diags.HasError() {
		return diags
	}
	return f.reporter.Report(exempt, breaches)
}

// add records a replication, and returns the number of them into each target.
func (f *FanIn) add(ctx context.Context, name, targetURL string) (map[string]int64, error) {
	if err := f.counting.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer f.counting.Release(1)

	if f.targets == nil {
		targets, err := f.storedTargets(ctx)
		if err != nil {
			return nil, err
		}
		f.targets = targets
	}
	f.targets[name] = targetURL
	return policy.CountByTarget(f.targets), nil
}

func (f *FanIn) storedTargets(ctx context.Context) (map[string]string, error) {
	if f.client == nil {
		return map[string]string{}, nil
	}
	return f.client.ReplicationTargets(ctx)
}
