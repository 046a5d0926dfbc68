package archive

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
)

const restoreMarkName = "terraform-restore"

// restoreMark says how far a restore got. It stays afterwards, so that no series expires the database.
type restoreMark struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
	// Sent counts the data documents, from the start of the first file, that the server has stored.
	Sent     int64 `json:"sent"`
	Finished bool  `json:"finished"`
}

// IsRestored reports whether a database was filled from a backup, wholly or in part.
func IsRestored(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	mark, err := cloudant.ReadMark[restoreMark](ctx, client, database, restoreMarkName)
	return mark != nil, err
}

// Source is a backup that has been read whole, with any that it goes on from, and found sound.
type Source struct {
	store objectstore.Store
	// links has only a location and a checksum for a file without a manifest.
	links chain
	needs *needs
	// Manifest is nil for another tool's file.
	Manifest *Manifest
}

// OpenSource checks a backup from end to end, before anything is created from it.
func OpenSource(ctx context.Context, store objectstore.Store, at objectstore.Location) (Source, error) {
	last, err := readManifest(ctx, store, at)
	if errors.Is(err, objectstore.ErrNotFound) {
		return openExport(ctx, store, at)
	}
	if err != nil {
		return Source{}, err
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
func openExport(ctx context.Context, store objectstore.Store, at objectstore.Location) (Source, error) {
	byID, err := newScratch[firstEntry]()
	if err != nil {
		return Source{}, err
	}
	defer byID.close()

	needs := newNeeds()
	found, err := scan(ctx, store, at, false, func(found revision) error {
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

func (s Source) last() Archive { return s.links[len(s.links)-1] }

// CheckPartitioning fails if a database of that kind would refuse a part of the backup.
func (s Source) CheckPartitioning(partitioned bool) error {
	if err := s.needs.check(partitioned); err != nil {
		return fmt.Errorf("%s does not fit the database: %w", s.last().At, err)
	}
	return nil
}

// Unfinished reports whether a database is a restore of this backup that was cut short.
func (s Source) Unfinished(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	mark, err := cloudant.ReadMark[restoreMark](ctx, client, database, restoreMarkName)
	return mark != nil && mark.SHA256 == s.last().SHA256 && !mark.Finished, err
}

// Restore fills a database, going on from where an earlier try stopped. It returns
// the design documents that the server would not take. A data document like that is a *RefusedError.
func (s Source) Restore(ctx context.Context, client *cloudant.Client, database string) ([]*RefusedError, error) {
	info, err := client.KnownDatabase(ctx, database)
	if err != nil {
		return nil, err
	}
	load := loader{
		sender: sender{client: client, database: info},
		mark:   restoreMark{Source: s.last().At.String(), SHA256: s.last().SHA256},
	}
	defer load.close()
	// The mark comes before any wait, so that another machine can tell whose database this is.
	if err := load.resume(ctx); err != nil {
		return nil, err
	}

	release, err := takeSlot(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	newest, err := s.links.index(ctx, s.store)
	if err != nil {
		return nil, err
	}
	defer newest.close()

	for number := range s.links {
		if err := s.loadLink(ctx, &load, newest, number); err != nil {
			return nil, err
		}
	}
	return load.finish(ctx)
}

// loadLink gives the loader those documents of one file that no later file has.
func (s Source) loadLink(ctx context.Context, load *loader, newest newestLinks, number int) error {
	link := s.links[number]
	found, err := scan(ctx, s.store, link.At, true, func(found revision) error {
		keeps, err := newest.keeps(number, found.id)
		if err != nil || !keeps {
			found.spool.close()
			return err
		}
		return load.add(ctx, found)
	})
	if err == nil && found.sha256 != link.SHA256 {
		return errors.Join(fmt.Errorf("%s changed while it was being restored", link.At), load.startOver(ctx))
	}
	return err
}
