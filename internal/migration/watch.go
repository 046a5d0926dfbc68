package migration

import (
	"context"
	"errors"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/parallel"
)

// Lapses is what has become of the sources since their cutover. Each list is in order.
type Lapses struct {
	// Written have documents that may not be in a target.
	Written []string `json:"written,omitempty"`
	// Unfenced take writes again.
	Unfenced []string `json:"unfenced,omitempty"`
	// MadeAgain are other databases than those that were cut over.
	MadeAgain []string `json:"made_again,omitempty"`
}

// look is what a plan found of one source.
type look struct {
	// record is the source's, moved past what needs no work.
	record      SourceRecord
	isMadeAgain bool
	isWritten   bool
	isUnfenced  bool
}

var errFoundWrite = errors.New("found a write")

// Watch looks at the sources of a cutover, and returns the record for the next look.
//
// A source that is idle needs no request of its own. A new security object, which
// takes the fence off, leaves no row in the feed, but it does move the database's sequence.
func (m Migration) Watch(ctx context.Context, cutover Record) (Lapses, Record, error) {
	infos, err := m.Client.KnownInfos(ctx, m.Sources)
	if err != nil {
		return Lapses{}, Record{}, err
	}
	names := slices.Sorted(maps.Keys(infos))
	marks, err := drift.Marks(ctx, m.Client, names)
	if err != nil {
		return Lapses{}, Record{}, err
	}
	looks, err := parallel.Map(ctx, names, func(name string) (look, error) {
		return m.lookAt(ctx, infos[name], marks[name], cutover.Sources[name])
	})
	if err != nil {
		return Lapses{}, Record{}, err
	}

	var lapses Lapses
	cutover.Sources = maps.Clone(cutover.Sources)
	for i, name := range names {
		cutover.Sources[name] = looks[i].record
		lapses.add(name, looks[i])
	}
	return lapses, cutover, nil
}

func (l *Lapses) add(source string, found look) {
	if found.isMadeAgain {
		l.MadeAgain = append(l.MadeAgain, source)
	}
	if found.isWritten {
		l.Written = append(l.Written, source)
	}
	if found.isUnfenced {
		l.Unfenced = append(l.Unfenced, source)
	}
}

func (m Migration) lookAt(ctx context.Context, info cloudant.Database, now drift.Mark, record SourceRecord) (look, error) {
	found := look{record: record, isMadeAgain: info.CreationID != record.CreationID}
	// A server that hides its copies gives no mark.
	isIdle := now.Equal(record.Mark) || record.AnyCopy && info.WriteCount() == record.WriteCount
	if isIdle || found.isMadeAgain {
		return found, nil
	}

	isUp, err := m.fence().Blocks(ctx, m.Client, info.Name)
	if err != nil && !cloudant.IsForbidden(err) { // a write shows all the same
		return found, err
	}
	found.isUnfenced = err == nil && !isUp

	tail := copies.Tail{
		Client:   m.Client,
		Database: info,
		Since:    record.Reached,
		AnyCopy:  record.AnyCopy,
	}
	ends, err := tail.Read(ctx, func(rows []cloudant.FeedRow) error {
		if slices.ContainsFunc(rows, func(row cloudant.FeedRow) bool { return isData(row.ID) }) {
			return errFoundWrite
		}
		return nil
	})
	if errors.Is(err, errFoundWrite) || errors.Is(err, copies.ErrCannotGoOn) {
		found.isWritten = true
		return found, nil
	}

	if err == nil && isUp {
		found.record.Reached = ends
		found.record.WriteCount = info.WriteCount()
		found.record.Mark = now
	}
	return found, err
}
