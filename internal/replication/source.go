package replication

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
)

// awaitSource holds a job back while a copy of its source lags. The replicator reads whichever copy
// answers first, and would complete without what that one lacks.
// It can look at a source only in the provider's own account.
func (r Replication) awaitSource(ctx context.Context, client *cloudant.Client) error {
	name := r.Desired.Source.DatabaseAt(client.URL())
	if name == "" {
		return nil
	}
	source, err := client.Database(ctx, name)
	if err == nil {
		err = copies.AwaitLevel(ctx, client, source)
	}
	// The job has its own credentials, and its own error for a source that is missing.
	if err == nil || cloudant.IsNotFound(err) || cloudant.IsForbidden(err) {
		return nil
	}
	return fmt.Errorf("the job was not started, since it might read only a part of its source %q: %w", name, err)
}
