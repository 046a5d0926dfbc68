package archive

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/transfer"
)

// Source is a backup that has been read whole, with any that it goes on from, and found sound.
type Source struct {
	store Store
	// links has only a location and a checksum for a file without a manifest.
	links chain
	needs *needs
	// Manifest is nil for another tool's file.
	Manifest *Manifest
}

// OpenSource checks a backup from end to end, before anything is created from it.
func OpenSource(ctx context.Context, store Store, at objectstore.Location) (Source, error) {
	last, err := readManifest(ctx, store, at)
	if errors.Is(err, objectstore.ErrNotFound) {
		return openExport(ctx, store, at)
	}
	if err != nil {
		return Source{}, err
	}
	if err := last.checkName(); err != nil {
		return Source{}, fmt.Errorf("%w %s: %w", errBadManifest, manifestBeside(at), err)
	}
	links, err := chainOf(ctx, store, last)
	if err != nil {
		return Source{}, err
	}

	all := newNeeds()
	for _, link := range links {
		own := newNeeds()
		found, err := link.verify(ctx, store, own.add)
		if err == nil && found.isIncremental && !link.IsIncremental() {
			err = fmt.Errorf("%s: %w", link.At, errLoneIncremental)
		}
		if err != nil {
			return Source{}, links.explain(link, err)
		}
		all.addLink(own)
	}
	return Source{
		store:    store,
		links:    links,
		needs:    all,
		Manifest: &last.Manifest,
	}, nil
}

// openExport is OpenSource for a file without a manifest.
func openExport(ctx context.Context, store Store, at objectstore.Location) (Source, error) {
	byID, err := transfer.NewTable[firstEntry]()
	if err != nil {
		return Source{}, err
	}
	defer byID.Close()

	needs := newNeeds()
	found, err := scan(ctx, store, at, false, func(found transfer.Revision) error {
		if err := (repeats{byID: byID}).add(found); err != nil {
			return fmt.Errorf("%s: %w", at, err)
		}
		return needs.add(found)
	})
	if err != nil {
		return Source{}, err
	}
	if found.isIncremental {
		return Source{}, fmt.Errorf("%s: %w", at, errLoneIncremental)
	}
	return Source{
		store: store,
		links: chain{{At: at, Manifest: Manifest{SHA256: found.sha256}}},
		needs: needs,
	}, nil
}

func (s Source) last() Archive { return s.links.last() }

// Shards returns how many the backup's database had, or 0 if that is not known.
func (s Source) Shards() int64 { return s.last().Database.Shards }

// Create has create make the database for a restore. Unless the layout has a number of shards,
// it asks for as many as there were, and leaves the choice to a server that refuses.
func (s Source) Create(layout cloudant.Layout, create func(cloudant.Layout) error) error {
	if layout.Shards == 0 && s.Shards() > 0 {
		err := create(cloudant.Layout{Partitioned: layout.Partitioned, Shards: s.Shards()})
		if !cloudant.IsBadRequest(err) && !cloudant.IsForbidden(err) {
			return err
		}
	}
	return create(layout)
}

// CheckPartitioning fails if a database of that kind would refuse a part of the backup.
func (s Source) CheckPartitioning(partitioned bool) error {
	if err := s.needs.check(partitioned); err != nil {
		return fmt.Errorf("%s does not fit the database: %w", s.last().At, err)
	}
	return nil
}

// Unfinished reports whether a database is a restore of this backup that was cut short.
func (s Source) Unfinished(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	note, err := readRestoreNote(ctx, client, database)
	return note != nil && note.SHA256 == s.last().SHA256 && !note.Finished, err
}

// Restored is what became of a backup's design documents.
type Restored struct {
	// Designs are the leaves that were stored.
	Designs []jsonvalue.Value
	// LeftOut are those that the server would not take.
	LeftOut []*cloudant.RefusedError
}

// Restore fills a database, going on from where an earlier try stopped.
// A data document that the server will not take is a *cloudant.RefusedError.
func (s Source) Restore(ctx context.Context, client *cloudant.Client, database string, owner Owner) (Restored, error) {
	info, err := client.KnownDatabase(ctx, database)
	if err != nil {
		return Restored{}, err
	}
	load := loader{
		client:   client,
		database: info,
		writer:   transfer.NewWriter(client),
		note:     restoreNote{Source: s.last().At.String(), SHA256: s.last().SHA256, Owner: owner},
	}
	defer load.close()
	// The note comes before any wait, so that another machine can tell whose database this is.
	if err := load.resume(ctx); err != nil {
		return Restored{}, err
	}

	release, err := takeSlots(ctx, largeSlots)
	if err != nil {
		return Restored{}, err
	}
	defer release()
	newest, err := s.links.index(ctx, s.store)
	if err != nil {
		return Restored{}, err
	}
	defer newest.close()

	for number := range s.links {
		if err := s.loadLink(ctx, &load, newest, number); err != nil {
			return Restored{}, err
		}
	}
	return load.finish(ctx)
}

// loadLink gives the loader those documents of one file that no later file has.
func (s Source) loadLink(ctx context.Context, load *loader, newest newestLinks, number int) error {
	link := s.links[number]
	found, err := scan(ctx, s.store, link.At, true, func(found transfer.Revision) error {
		keeps, err := newest.keeps(number, found.ID)
		if err != nil || !keeps {
			found.Spool.Close()
			return err
		}
		return load.add(ctx, found)
	})
	if err == nil && found.sha256 != link.SHA256 {
		return errors.Join(fmt.Errorf("%s changed while it was being restored", link.At), load.startOver(ctx))
	}
	return err
}
