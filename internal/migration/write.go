package migration

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/transfer"
)

// write is one revision to store in a target, on behalf of a source's document.
type write struct {
	from address
	to   address
	leaf leaf
}

// writeAll stores revisions, and waits for them.
func (r *run) writeAll(ctx context.Context, writes []write) error {
	if err := r.startWrites(ctx, writes); err != nil {
		return err
	}
	return r.awaitWrites()
}

// startWrites returns once the writes that were started before have landed.
func (r *run) startWrites(ctx context.Context, writes []write) error {
	load := make([]transfer.Write, len(writes))
	for i, next := range writes {
		renamed, err := next.leaf.Under(next.to.ID)
		if err != nil {
			return next.from.fault(err)
		}
		load[i] = transfer.Write{Into: r.targets[next.to.Database].info, Revision: renamed}
	}
	return r.explainRefusal(r.writer.Start(ctx, load))
}

func (r *run) awaitWrites() error { return r.explainRefusal(r.writer.Wait()) }

// explainRefusal names a document that a target refused as its source knows it.
func (r *run) explainRefusal(err error) error {
	failure, _ := errors.AsType[*transfer.WriteError](err)
	refused, isRefused := errors.AsType[*cloudant.RefusedError](err)
	if failure == nil || !isRefused {
		return err
	}
	reserved, _ := r.ledger.index.reservations.get(address{Database: keyOf(failure.Into), ID: refused.ID}) // without it, the error stays as it is
	if reserved == nil {
		return err
	}
	return reserved.From.fault(fmt.Errorf("%q refused it under the id %q, with %s; "+
		"correct the document or the target's validator, or have %s leave the document behind",
		failure.Into.Name, refused.ID, refused.Why(), r.FunctionName()))
}
