package migration

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
)

// glanceRows is how many of a source's changes a plan reads. The server counts the rest.
const glanceRows = 100

// Pending is what the next copy has to do.
type Pending struct {
	// Documents is how many to copy. Where a source has many, its design documents count too.
	Documents int64
	// HasWork may be set with no documents, as when a fence was left behind.
	HasWork bool
}

// isUnchanged reports whether a source's description alone shows that nothing is new.
func (s SourceRecord) isUnchanged(info cloudant.Database) bool {
	return info.CreationID == s.CreationID && (info.WriteCount() == s.WriteCount || info.IsReadTo(s.Reached))
}

// FindPending looks at what has changed since a record. Without one, everything has.
// It sends one request for each hundred databases, and one for each source that was written to.
func (m Migration) FindPending(ctx context.Context, earlier *Record) (Pending, error) {
	infos, err := m.Client.KnownInfos(ctx, slices.Concat(m.Sources, m.Targets))
	if err != nil {
		return Pending{}, err
	}
	var copied map[string]SourceRecord
	if earlier != nil && earlier.hasTargets(infos) {
		copied = earlier.Sources
	}

	bySource, err := parallel.Map(ctx, m.Sources, func(name string) (Pending, error) {
		info := infos[name]
		read, wasRead := copied[name]
		switch {
		case !wasRead || info.CreationID != read.CreationID || len(read.Reached) == 0:
			return Pending{Documents: info.Documents, HasWork: true}, nil
		case purgesOf(info) != read.Purges:
			return Pending{HasWork: true}, nil
		case read.isUnchanged(info):
			return Pending{}, nil
		default:
			return m.changesSince(ctx, name, read.Reached[0])
		}
	})
	var total Pending
	for _, pending := range bySource {
		total.Documents += pending.Documents
		total.HasWork = total.HasWork || pending.HasWork
	}
	return total, err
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
	pending := Pending{Documents: page.Pending}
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
