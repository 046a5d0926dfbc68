package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/rollout"
)

// These steps serve every resource that owns a whole design document.

// createDesignDocument adopts a document that already has the content, and refuses any other.
func (r *run) createDesignDocument(ctx context.Context, a address, change rollout.Change, private privateState) (string, error) {
	id := designdoc.Prefix + change.Name
	defer r.lock(change.Database, id)()
	owner := ownerOf(ctx, private, id)
	change.Allow = func(live designdoc.Document, partitioned bool) error {
		if !designdoc.Equivalent(live, change.Desired, partitioned) {
			return designDocumentExists(a, change)
		}
		return owner.Claim(ctx, r.client, change.Database)
	}
	return change.Apply(ctx, r.client)
}

func designDocumentExists(a address, change rollout.Change) error {
	return a.alreadyExists(designSubject(change.Database, change.Name)+" already exists with other content", change.Database, change.Name)
}

func (r *run) readDesignDocument(ctx context.Context, database, name string) (stored rollout.Stored, databasePartitioned bool, err error) {
	if databasePartitioned, err = r.client.IsPartitioned(ctx, database); err == nil {
		stored, err = rollout.Read(ctx, r.client, database, name)
	}
	return stored, databasePartitioned, err
}

// updateDesignDocument overwrites only what the plan showed.
func (r *run) updateDesignDocument(ctx context.Context, change rollout.Change, shown designdoc.Document) (string, error) {
	defer r.lock(change.Database, designdoc.Prefix+change.Name)()
	change.Allow = func(live designdoc.Document, partitioned bool) error {
		if !designdoc.Equivalent(live, shown, partitioned) && !designdoc.Equivalent(live, change.Desired, partitioned) {
			return errChangedSincePlan
		}
		return nil
	}
	return change.Apply(ctx, r.client)
}

func (r *run) deleteDesignDocument(ctx context.Context, database, name string, private privateState) diag.Diagnostics {
	id := designdoc.Prefix + name
	defer r.lock(database, id)()
	err := r.unlessSucceeded(ctx, private, database, id, func() error { return rollout.Remove(ctx, r.client, database, name) })
	return failed("Cannot delete "+designSubject(database, name), err)
}
