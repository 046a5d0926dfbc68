package fence

import (
	"context"
	"errors"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
)

// Lift lets a database take writes again, whichever release of the provider fenced it.
func (k Kind) Lift(ctx context.Context, client *cloudant.Client, database string) error {
	if err := client.DeleteDocument(ctx, database, k.ID); err != nil {
		return err
	}
	return errors.Join(
		removeWitness(ctx, client, database),
		cloudant.IgnoreNotFound(k.clearFlag(ctx, client, database)),
	)
}

func removeWitness(ctx context.Context, client *cloudant.Client, database string) error {
	stored, err := client.FindDocument(ctx, database, witnessID)
	if err != nil || !stored.Exists() {
		return err
	}
	return client.DeleteDocument(ctx, database, witnessID)
}

// Blocks reads a database's fence, and reports whether it is up.
func (k Kind) Blocks(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	stored, err := client.FindDocument(ctx, database, k.ID)
	if err != nil {
		return false, err
	}
	return k.IsUp(ctx, client, database, stored)
}

// IsUp reports whether a database's stored fence, if it has one, blocks writes.
// One that replication brought from another database does not.
func (k Kind) IsUp(ctx context.Context, client *cloudant.Client, database string, stored cloudant.Document) (bool, error) {
	if !stored.Exists() {
		return false, nil
	}
	if !strings.Contains(stored.Get("validate_doc_update").Text, k.flagIsSet()) {
		return true, nil // it needs no flag
	}
	security, err := client.SecurityObject(ctx, database)
	return security.Get(k.flag).Exists(), err
}
