package archive

import (
	"context"
	"errors"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/copies"
	"terraform-provider-cloudant/internal/drift"
)

// errHasChanges ends the reading of a feed at its first row.
var errHasChanges = errors.New("the database has changes")

// findUnchanged returns the newest backup of a database if it is whole, will last, and has all that a new one would.
// In any doubt it returns nil, and the new backup reports what is wrong.
func (a Archiver) findUnchanged(ctx context.Context, now drift.Standing, options BackupOptions) *Archive {
	found, err := a.folderFor(ctx, now.Database.Name)
	if err != nil {
		return nil
	}
	links, err := a.newestChain(ctx, found, options.Previous)
	if err != nil {
		return nil
	}

	last := links[len(links)-1]
	isChanged, isSure := now.Since(last.Positions)
	switch {
	case isChanged || a.whyNoLinkFits(last, now.Database) != "":
		return nil
	case last.Retention == nil || !last.Retention.covers(options.Retention):
		return nil
	case !found.departureAfter(last.CreatedAt).IsZero(): // only a newer backup takes that back
		return nil
	case last.HadWeakerCheck() && !a.AllowWeakerCheck:
		return nil
	case !isSure && !a.showsNoChange(ctx, now.Database, last):
		return nil
	}
	if _, err := a.inheritWeakerCheck(ctx, now.Database, last); err != nil {
		return nil
	}
	if a.checkLinks(ctx, links, options.Retention) != nil {
		return nil
	}
	return &last
}

// showsNoChange asks the database itself whether its documents and its access list are those of a backup.
func (a Archiver) showsNoChange(ctx context.Context, info cloudant.Database, last Archive) bool {
	_, err := a.tailOf(info, last).Read(ctx, func(rows []cloudant.FeedRow) error {
		if len(rows) > 0 {
			return errHasChanges
		}
		return nil
	})
	if err != nil {
		return false
	}
	access, err := BackupAccess(ctx, a.Client, info.Name)
	return err == nil && (access.SecurityUnread || access.Security.Equal(last.Database.Security))
}

// tailOf returns what a database has taken since a backup.
func (a Archiver) tailOf(info cloudant.Database, backup Archive) copies.Tail {
	return copies.Tail{
		Client:   a.Client,
		Database: info,
		Since:    backup.Sequences,
		AnyCopy:  backup.AnyCopy,
	}
}
