package migration

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"terraform-provider-cloudant/internal/javascript"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/parallel"
)

const enoughInputBytes = 100_000

// draft is a live document on its way to its outputs.
type draft struct {
	document
	// revisions are those that count, the winner first. Their attachments have moved, if they are to.
	revisions []leaf
	// moved lists those revisions' attachments in the store.
	moved []movedFile
}

// rewriteAll gives one source's documents their outputs, and emits them a part at a time.
func (p placer) rewriteAll(ctx context.Context, documents []document, send emit) error {
	drafts, others, err := p.draftAll(documents)
	if err != nil {
		return err
	}
	if len(others) > 0 {
		if err := send(batchOf(others)); err != nil {
			return err
		}
	}
	if p.files != nil {
		withFiles := slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return !d.hasAttachments() })
		if err := parallel.Each(ctx, withFiles, func(d *draft) error { return p.moveAttachments(ctx, d) }); err != nil {
			return err
		}
	}

	if p.Transform == "" {
		return keepWinners(drafts, send)
	}
	return p.transformAll(drafts, send)
}

// draftAll sets apart the documents that have no outputs: those that are deleted, or that place leaves behind.
func (p placer) draftAll(documents []document) (drafts []*draft, others []document, err error) {
	if p.Transform == "" {
		if err := p.placeAll(documents); err != nil {
			return nil, nil, err
		}
	}
	for _, next := range documents {
		if next.isDeleted() || p.Transform == "" && next.place == nil {
			others = append(others, next)
			continue
		}
		revisions := next.liveLeaves()
		next.hadConflicts = len(revisions) > 1
		if next.hadConflicts && !p.ResolveConflicts {
			return nil, nil, next.from.faultOf(conflictsArgument, fmt.Errorf("it has %d revisions in conflict, and only one body can be "+
				"written for it. Set resolve_conflicts = true to keep the winner, or to merge them in transform", len(revisions)))
		}
		if p.Transform == "" {
			revisions = revisions[:1]
		}
		drafts = append(drafts, &draft{document: next, revisions: revisions})
	}
	return drafts, others, nil
}

func (d *draft) hasAttachments() bool {
	return slices.ContainsFunc(d.revisions, func(revision leaf) bool { return len(revision.Attachments) > 0 })
}

// keepWinners is for a migration with no transform.
func keepWinners(drafts []*draft, send emit) error {
	if len(drafts) == 0 {
		return nil
	}
	documents := make([]document, len(drafts))
	for i, d := range drafts {
		winner := d.revisions[0]
		fields, err := jsonvalue.WithoutMembers(winner.Body, "_id", "_rev", "_revisions")
		if err != nil {
			return d.from.fault(err)
		}
		documents[i] = d.finish([]output{newOutput(*d.place, fields, winner.Attachments)})
	}
	return send(batchOf(documents))
}

func (p placer) transformAll(drafts []*draft, send emit) error {
	for len(drafts) > 0 {
		inputs, err := firstInputs(drafts)
		if err != nil {
			return err
		}
		results, failure := p.function.Transform(drafts[0].from.Database.name(), inputs)
		if failure != nil {
			return p.failedOn(drafts[failure.Index].from, failure)
		}
		documents := make([]document, len(results))
		for i, made := range results {
			outputs, err := p.resolveAll(drafts[i], made)
			if err != nil {
				return p.fault(drafts[i].from, err)
			}
			documents[i] = drafts[i].finish(outputs)
		}
		if err := send(batchOf(documents)); err != nil {
			return err
		}
		drafts = drafts[len(results):]
	}
	return nil
}

// firstInputs returns only a few, since every reader holds their outputs while it waits for its turn.
func firstInputs(drafts []*draft) ([][]byte, error) {
	var inputs [][]byte
	for size := 0; len(inputs) < len(drafts) && size < enoughInputBytes; {
		next := drafts[len(inputs)]
		input, err := next.asTransformSeesIt()
		if err != nil {
			return nil, next.from.fault(err)
		}
		inputs = append(inputs, input)
		size += len(input)
	}
	return inputs, nil
}

func (d *draft) asTransformSeesIt() (_ []byte, err error) {
	bodies := make([][]byte, len(d.revisions))
	for i, revision := range d.revisions {
		if bodies[i], err = asMapSeesIt(revision); err != nil {
			return nil, err
		}
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(bodies, []byte(","))), nil
}

// resolveAll fills in what the function left out of one document's outputs, and checks the rest.
func (p placer) resolveAll(d *draft, made []javascript.Output) ([]output, error) {
	outputs := make([]output, len(made))
	numbers := outputNumbers{}
	for i, next := range made {
		at, err := p.resolve(d.from, next.Placement)
		if err != nil {
			return nil, err
		}
		if err := numbers.add(*at); err != nil {
			return nil, err
		}

		attachments, err := attachmentsFor(next.Stubs, d.revisions)
		if err != nil {
			return nil, fmt.Errorf("its output number %d %w", i+1, err)
		}
		outputs[i] = newOutput(*at, next.Fields, attachments)
	}
	return outputs, nil
}

// outputNumbers counts one document's outputs from 1, by their places.
type outputNumbers map[address]int

func (n outputNumbers) add(at address) error {
	number := len(n) + 1
	if earlier, isTaken := n[at]; isTaken {
		return fmt.Errorf("its outputs number %d and %d both have the id %.100q; have transform give them different ids",
			earlier, number, at.ID)
	}
	n[at] = number
	return nil
}

// finish returns the document with its outputs, and with no more of its leaves than their histories.
func (d *draft) finish(outputs []output) document {
	done := d.document
	done.place = nil
	done.outputs = outputs
	done.files, done.droppedAttachments = d.followAttachments(outputs)
	done.leaves = make([]leaf, len(d.leaves))
	for i, tip := range d.leaves {
		done.leaves[i] = leaf{Rev: tip.Rev, Deleted: tip.Deleted, History: tip.History}
	}
	return done
}
