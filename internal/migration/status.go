package migration

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/parallel"
)

// glanceRows is how many of a source's changes a plan reads. The server counts the rest.
const glanceRows = 100

// countedSources is how many sources a plan counts one by one. Beyond that they are a family, with the same design documents.
const countedSources = 20

// Pending is what the next copy has to do.
type Pending struct {
	// Documents is how many to copy.
	Documents int64
	// IsEstimate is set if a few design documents may have been counted, or too many left out.
	IsEstimate bool
	// HasWork may be set with no documents, as when a fence was left behind.
	HasWork bool
}

// isUnchanged reports whether a source's description alone shows that nothing is new.
func (s SourceRecord) isUnchanged(info cloudant.Database) bool {
	return info.CreationID == s.CreationID && (info.WriteCount() == s.WriteCount || info.IsReadTo(s.Reached))
}

// FindPending looks at what has changed since a record. Without one, everything has.
// It sends one request for each hundred databases, one for each source that was written to,
// and up to two for each of a few that were never copied.
func (m Migration) FindPending(ctx context.Context, earlier *Record) (Pending, error) {
	infos, err := m.Client.KnownInfos(ctx, slices.Concat(m.Sources, m.Targets))
	if err != nil {
		return Pending{}, err
	}
	var copied map[string]SourceRecord
	if earlier != nil && earlier.hasTargets(infos) {
		copied = earlier.Sources
	}

	unread := slices.DeleteFunc(slices.Clone(m.Sources), func(name string) bool {
		read, wasRead := copied[name]
		return wasRead && infos[name].CreationID == read.CreationID && len(read.Reached) > 0
	})
	total, err := m.countUnread(ctx, unread, infos)
	if err != nil {
		return Pending{}, err
	}

	bySource, err := parallel.Map(ctx, nameset.Without(m.Sources, unread), func(name string) (Pending, error) {
		info := infos[name]
		read := copied[name]
		switch {
		case purgesOf(info) != read.Purges:
			return Pending{HasWork: true}, nil
		case read.isUnchanged(info):
			return Pending{}, nil
		default:
			return m.changesSince(ctx, name, read.Reached[0])
		}
	})
	for _, pending := range bySource {
		total.Documents += pending.Documents
		total.IsEstimate = total.IsEstimate || pending.IsEstimate
		total.HasWork = total.HasWork || pending.HasWork
	}
	return total, err
}

// countUnread counts the data documents of sources that are to be copied whole.
func (m Migration) countUnread(ctx context.Context, sources []string, infos map[string]cloudant.Database) (Pending, error) {
	filled := slices.DeleteFunc(slices.Clone(sources), func(name string) bool { return infos[name].Documents == 0 })
	counted := filled
	if len(filled) > countedSources {
		counted = filled[:1]
	}
	counts, err := parallel.Map(ctx, counted, func(name string) (int64, error) {
		count, err := m.Client.CountData(ctx, name)
		return count, cloudant.IgnoreNotFound(err)
	})
	if err != nil {
		return Pending{}, err
	}

	pending := Pending{HasWork: len(sources) > 0, IsEstimate: len(counted) < len(filled)}
	for _, count := range counts {
		pending.Documents += count
	}
	if !pending.IsEstimate {
		return pending, nil
	}

	designs := max(infos[filled[0]].Documents-counts[0], 0)
	for _, name := range filled[1:] {
		pending.Documents += max(infos[name].Documents-designs, 0)
	}
	return pending, nil
}

// hasTargets reports whether none of the targets was made again, or is gone.
func (r Record) hasTargets(infos map[string]cloudant.Database) bool {
	for name, creationID := range r.Targets {
		if infos[name].CreationID != creationID {
			return false
		}
	}
	return true
}

func (m Migration) changesSince(ctx context.Context, source, since string) (Pending, error) {
	page, err := m.Client.Changes(ctx, source, cloudant.ChangesQuery{Since: since, Limit: glanceRows})
	pending := Pending{Documents: page.Pending, IsEstimate: page.Pending > 0}
	for _, row := range page.Results {
		if isData(row.ID) {
			pending.Documents++
		}
		if row.ID == m.fence().ID && !row.Deleted {
			pending.HasWork = true
		}
	}
	pending.HasWork = pending.HasWork || pending.Documents > 0
	return pending, err
}

// SourceNames returns the sources that were read, in order.
func (r Record) SourceNames() []string { return slices.Sorted(maps.Keys(r.Sources)) }
