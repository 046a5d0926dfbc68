// Package fence makes a database refuse writes, and proves that it does.
//
// A fence is a validator, so it holds for administrators and replications too.
// Only an administrator's design documents pass it, and writes that had been validated
// before it went up. Those can land long after, so whoever fences must look for them.
package fence

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/wait"
)

const (
	// Each copy loads a new validator by itself, most often at once.
	firstWait = 50 * time.Millisecond
	lastWait  = 4 * time.Second
	maxProbes = 8
	// landingTime is for the writes that had passed validation when the fence went up.
	landingTime = 500 * time.Millisecond
)

var (
	// ErrLifted says that something else took a fence away.
	ErrLifted = errors.New("its fence was lifted, so it may have taken writes")

	errNotHolding = errors.New("the fence does not stop writes on every copy")
	errOvertaken  = errors.New("another validator answers before the fence")
)

// Fence is a fence in one database.
type Fence struct {
	// ByName is set if the server needed a fence that also acts in a replica of the same name.
	ByName bool

	kind     Kind
	client   *cloudant.Client
	database cloudant.Database
	// shards are the ranges of all the database's copies.
	shards []cloudant.Range
	// storageFull is set while the instance itself refuses every write, the fence included.
	storageFull  bool
	hasValidator bool
	// agreedSecurity is the security object, without the flag, as every read of it gave it.
	agreedSecurity jsonvalue.Value
	hasFlag        bool
	hasWitness     bool
	raisedAt       time.Time
}

// In returns a fence that is not raised yet.
func (k Kind) In(client *cloudant.Client, database cloudant.Database, shards []cloudant.Range) *Fence {
	return &Fence{
		kind:     k,
		client:   client,
		database: database,
		shards:   shards,
	}
}

// Prepare does what it can of Raise while the database still takes writes.
func (f *Fence) Prepare(ctx context.Context) error {
	if err := f.putValidator(ctx); err != nil {
		return err
	}
	return f.agreeOnSecurity(ctx)
}

// putValidator writes one that refuses nothing until the flag is set.
func (f *Fence) putValidator(ctx context.Context) error {
	if f.hasValidator {
		return nil
	}
	err := f.put(ctx, f.kind.ID, f.kind.whereFlagged())
	f.hasValidator = err == nil
	return err
}

// Raise returns once every copy that is up refuses writes. After a failure, call Lift.
func (f *Fence) Raise(ctx context.Context) error {
	err := f.raiseOnFlag(ctx)
	if errors.Is(err, errNotHolding) || cloudant.IsForbidden(err) || cloudant.IsUnsupported(err) {
		f.ByName = true
		err = f.raiseByName(ctx)
	}
	f.raisedAt = time.Now()
	f.storageFull = f.kind.isBrief && cloudant.IsStorageFull(err)
	if f.storageFull {
		return nil
	}
	return err
}

// Ensure proves that a fence from an earlier run still holds, and raises it again if it does not.
func (f *Fence) Ensure(ctx context.Context) error {
	isUp, err := f.kind.Blocks(ctx, f.client, f.database.Name)
	if err != nil {
		return err
	}
	if isUp {
		if err := f.probe(ctx); !errors.Is(err, errNotHolding) && !errors.Is(err, errOvertaken) {
			return err
		}
	}

	if err := f.Raise(ctx); err != nil {
		return err
	}
	return f.Confirm(ctx)
}

// raiseOnFlag writes the validator first, so that the copies load it while the flag is set.
func (f *Fence) raiseOnFlag(ctx context.Context) error {
	if err := f.putValidator(ctx); err != nil {
		return err
	}
	if err := f.SetFlag(ctx); err != nil {
		return err
	}
	if !f.hasFlag {
		return errNotHolding
	}
	return f.awaitRefusal(ctx)
}

// raiseByName is for a server that does not keep the flag, or does not show it to validators.
func (f *Fence) raiseByName(ctx context.Context) error {
	if err := f.put(ctx, f.kind.ID, f.kind.whereNamed(f.database.Name)); err != nil {
		return err
	}
	return f.awaitRefusal(ctx)
}

func (f *Fence) put(ctx context.Context, id string, document designdoc.Document) error {
	_, err := f.client.OverwriteDocument(ctx, cloudant.Write{
		Database: f.database.Name,
		ID:       id,
		Body:     document.Body,
		Copies:   f.database.Cluster.Copies,
	})
	return err
}

// awaitRefusal probes until the fence holds.
//
// If the user's own validator stops the probes, that says nothing of the fence, so a witness
// is put ahead of it. A copy loads its validators together: one that has the witness has the fence.
func (f *Fence) awaitRefusal(ctx context.Context) error {
	return wait.Until(ctx, wait.Doubling(firstWait, lastWait), func(try int) (bool, error) {
		err := f.probe(ctx)
		switch {
		case err == nil, try == maxProbes:
			return true, err
		case errors.Is(err, errNotHolding):
			return false, nil // it may not be loaded yet
		case !f.hasWitness:
			f.hasWitness = true
			return false, f.put(ctx, witnessID, f.kind.witness())
		case errors.Is(err, errOvertaken):
			return false, nil
		default:
			return false, err
		}
	})
}

// probe tries a write in every shard. It writes tombstones, so one that gets through adds no document.
func (f *Fence) probe(ctx context.Context) error {
	ids := probeIDs(f.database, f.shards)
	verdicts, err := f.client.PutTombstones(ctx, f.database, ids)
	if err != nil {
		return err
	}
	if len(verdicts) != len(ids) {
		return fmt.Errorf("the server answered %d of %d writes that test the fence", len(verdicts), len(ids))
	}
	for _, verdict := range verdicts {
		if verdict.Error == "" || verdict.Error == "conflict" {
			return errNotHolding
		}
		if verdict.Reason != f.kind.refusal {
			return errOvertaken
		}
	}
	return nil
}

// AwaitLanding returns once most of the writes that were under way when the fence went up have had time to land.
func (f *Fence) AwaitLanding(ctx context.Context) error {
	return wait.Sleep(ctx, time.Until(f.raisedAt.Add(landingTime)))
}

// Confirm proves again that writes are refused, once most of those under way have had time to land.
func (f *Fence) Confirm(ctx context.Context) error {
	if f.storageFull { // it may have room by now
		if err := f.Raise(ctx); err != nil || f.storageFull {
			return err
		}
	}
	if err := f.AwaitLanding(ctx); err != nil {
		return err
	}
	_, err := f.client.Document(ctx, f.database.Name, f.kind.ID)
	if err == nil {
		err = f.probe(ctx)
	}
	if cloudant.IsNotFound(err) || errors.Is(err, errNotHolding) || errors.Is(err, errOvertaken) {
		return ErrLifted
	}
	return err
}
