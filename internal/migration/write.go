package migration

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/cloudant"
)

const (
	writers        = 4
	writeDocuments = 500
	writeBytes     = 1 << 20
)

// write is one revision to store in a target, on behalf of a source's document.
type write struct {
	from address
	to   address
	leaf leaf
}

// writeAll stores revisions as they are, which makes a repeat harmless.
func (r *run) writeAll(ctx context.Context, writes []write) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for _, request := range requestsOf(writes) {
		group.Go(func() error { return r.send(ctx, request) })
	}
	return group.Wait()
}

// requestsOf groups writes by their target, within the limits of a request.
func requestsOf(writes []write) [][]write {
	type filling struct {
		request int
		bytes   int
	}
	var requests [][]write
	open := map[databaseKey]*filling{}
	for _, next := range writes {
		last := open[next.to.Database]
		size := len(next.leaf.body)
		if last == nil || len(requests[last.request]) == writeDocuments || last.bytes+size > writeBytes {
			last = &filling{request: len(requests)}
			open[next.to.Database] = last
			requests = append(requests, nil)
		}
		requests[last.request] = append(requests[last.request], next)
		last.bytes += size
	}
	return requests
}

func (r *run) send(ctx context.Context, writes []write) error {
	bodies := make([][]byte, len(writes))
	for i, next := range writes {
		body, err := next.leaf.under(next.to.ID)
		if err != nil {
			return next.from.fault(err)
		}
		bodies[i] = body
	}
	into := writes[0].to.Database.name()
	err := r.Client.PutRevisions(ctx, into, bodies, true)

	refusal, isRefusal := errors.AsType[*cloudant.RefusalError](err)
	if !isRefusal {
		return err
	}
	verdict := refusal.Verdict
	refused := slices.IndexFunc(writes, func(sent write) bool { return sent.to.ID == verdict.ID })
	if refused < 0 {
		return err
	}
	return writes[refused].from.fault(fmt.Errorf("%q refused it under the id %q, with %s: %.200q; "+
		"correct the document or the target's validator, or have place leave the document behind",
		into, verdict.ID, verdict.Error, verdict.Reason))
}
