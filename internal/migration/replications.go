package migration

import (
	"context"
	"fmt"
	"strings"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/replication"
)

// CheckReplications fails if one of the account's replications stands in the way of a cutover, or of a retirement.
func (m Migration) CheckReplications(ctx context.Context, isRetiring bool) error {
	sources, err := m.Client.KnownInfos(ctx, m.Sources)
	if err != nil {
		return err
	}
	uses, err := replication.FindUses(ctx, m.Client, sources)
	if cloudant.IsForbidden(err) {
		if m.AllowWeakerCheck {
			return nil
		}
		return &copies.WeakerCheckError{
			Doubt: "the credentials may not list the account's replications, as the Manager role may, and one that writes into a source would lose documents",
		}
	}
	if err != nil {
		return err
	}

	var obstacles []string
	for _, use := range uses {
		switch {
		case use.Writes:
			obstacles = append(obstacles, fmt.Sprintf("%q writes into %q", use.Replication, use.Database))
		case isRetiring:
			obstacles = append(obstacles, fmt.Sprintf("%q reads from %q", use.Replication, use.Database))
		}
	}
	if len(obstacles) == 0 {
		return nil
	}
	return fmt.Errorf("the replication %s. A fenced source refuses a replication's documents, which are then never "+
		"offered again, and a deleted one makes it crash. Delete the replication, or point it at the new database; "+
		"then apply again", strings.Join(obstacles[:min(len(obstacles), maxNamed)], ", and "))
}
