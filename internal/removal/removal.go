// Package removal is the only code that deletes a database.
//
// There are three ways in: Delete, DeleteIfEmpty and ArchiveAndDelete. Each ends in
// Remover.delete, which checks everything again just ahead of each attempt at DELETE.
package removal

import (
	"context"
	"errors"
	"fmt"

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

// HoldsDataError refuses a database that is not empty.
type HoldsDataError struct {
	Database  string
	Documents int64
}

func (e *HoldsDataError) Error() string {
	return fmt.Sprintf("%q holds documents", e.Database)
}

// Target is the one database that a plan gave leave to delete.
type Target struct {
	Name string
	// Seen has the account, and the creation of that name, which the plan showed.
	Seen ownership.Sighting
}

// Outcome says what a deletion left, and where it had to make do with less than the full checks.
type Outcome struct {
	// Archive is the URL of the database's archive, if it has one.
	Archive string
	// WeakCheck, if set, says why the copies could not be read one by one.
	WeakCheck string
	// FencedByName is set if the fence also acts in a replica of the same name.
	FencedByName bool
}

// Remover deletes one account's databases. One that is gone already counts as deleted.
type Remover struct {
	Client  *cloudant.Client
	Account *ownership.Account
}

// Delete deletes a database with whatever it holds.
func (r Remover) Delete(ctx context.Context, target Target) error {
	return r.delete(ctx, target, func(context.Context) error { return nil })
}

// DeleteIfEmpty deletes a database that holds nothing but design documents.
func (r Remover) DeleteIfEmpty(ctx context.Context, target Target) (Outcome, error) {
	var outcome Outcome
	err := r.delete(ctx, target, func(ctx context.Context) error {
		info, err := r.Client.KnownDatabase(ctx, target.Name)
		if err != nil {
			return err
		}
		count, err := copies.CountData(ctx, r.Client, info)
		if err != nil {
			return err
		}
		if count.Documents > 0 {
			return &HoldsDataError{Database: target.Name, Documents: count.Documents}
		}
		outcome.WeakCheck = count.Weak
		return nil
	})
	return outcome, err
}

// delete sends DELETE, and before each attempt runs check and sees that the database is still the target.
func (r Remover) delete(ctx context.Context, target Target, check func(context.Context) error) error {
	return r.Client.DeleteDatabase(ctx, target.Name, func(ctx context.Context) error {
		checkErr := check(ctx)
		// This comes last, to be closest to the DELETE. It also explains a check that
		// failed because an earlier attempt, whose reply was lost, took the database away.
		if _, err := r.identify(ctx, target); err != nil {
			return err
		}
		return checkErr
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
