// Package removal is the only code that deletes a database.
//
// Delete takes a database with whatever it holds. DeleteIfEmpty and ArchiveAndDelete depend on what it
// holds, so both go behind a fence and read every copy. All check again just ahead of each attempt at DELETE.
package removal

import (
	"context"
	"errors"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/ownership"
)

var (
	// ErrNotSeen refuses a database of which the plan has no record.
	ErrNotSeen = errors.New("the plan did not see this database, so it was not deleted; " +
		"plan again, without -refresh=false, and with -replace in place of a taint")

	// ErrMadeAgain refuses a database that took the name of the one in the plan.
	ErrMadeAgain = errors.New("it was deleted and made again after the plan was made, " +
		"so it is not the database that the plan showed, and was not deleted; plan again")
)

// Target is the one database that a plan showed as deleted.
type Target struct {
	Name string
	// Seen has the account, and the creation of that name, which the plan showed.
	Seen ownership.Sighting
	// Compared, if set, is where the caller's own look at the copies ended. A later write stops the deletion.
	Compared copies.Readings
}

// Outcome says what a deletion left, and where it had to make do with less than the full checks.
type Outcome struct {
	// Archive is the URL of the database's archive, if it has one.
	Archive string
	// WeakCheck, if set, says why the weaker check stood in.
	WeakCheck string
	// FencedByName is set if the fence also acts in a replica of the same name.
	FencedByName bool
}

// Remover deletes one account's databases. One that is gone already counts as deleted.
type Remover struct {
	Client  *cloudant.Client
	Account *ownership.Account
	// AllowWeakerCheck lets a deletion go on where the copies cannot be read one by one.
	AllowWeakerCheck bool
}

// Delete deletes a database with whatever it holds.
func (r Remover) Delete(ctx context.Context, target Target) error {
	return r.Client.DeleteDatabase(ctx, target.Name, func(ctx context.Context) error {
		_, err := r.identify(ctx, target)
		return err
	})
}

// identify reads the database afresh, and fails unless it is the target.
func (r Remover) identify(ctx context.Context, target Target) (cloudant.Database, error) {
	if err := r.Account.Check(ctx, target.Seen); err != nil {
		return cloudant.Database{}, err
	}
	info, err := r.Client.Database(ctx, target.Name)
	if err != nil {
		return cloudant.Database{}, err
	}
	planned, seen := target.Seen.Databases[target.Name]
	switch {
	case !seen:
		return cloudant.Database{}, ErrNotSeen
	case planned.Differs(info.Creation()):
		return cloudant.Database{}, ErrMadeAgain
	}
	return info, nil
}
