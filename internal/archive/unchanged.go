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

// findLast returns the newest backup of a database, or nil. It stands if it is whole, will last,
// and has all that a new one would. In any doubt it does not, and the new backup reports what is wrong.
func (a Archiver) findLast(ctx context.Context, now drift.Standing, options BackupOptions) (last *Archive, stands bool) {
	found, err := a.folderFor(ctx, now.Database.Name)
	if err != nil {
		return nil, false
	}
	links, err := a.newestChain(ctx, found, options.Previous)
	if err != nil || a.whyNoLinkFits(links.last(), now.Database) != "" {
		return nil, false
	}

	last = new(links.last())
	wasFoundGone := !found.departureAfter(last.CreatedAt).IsZero() // only a newer backup takes that back
	isKeptAsLong := last.Retention != nil && last.Retention.covers(options.Retention)
	return last, !wasFoundGone &&
		isKeptAsLong &&
		a.hasEverything(ctx, now, *last, options) &&
		a.checkLinks(ctx, links, options.Retention) == nil
}

// hasEverything reports whether a new backup would add nothing to an earlier one.
func (a Archiver) hasEverything(ctx context.Context, now drift.Standing, last Archive, options BackupOptions) bool {
	isChanged, isSure := now.Since(last.Positions, last.Sequences)
	if isChanged || last.HadWeakerCheck() && !a.AllowWeakerCheck {
		return false
	}
	if _, err := a.inheritWeakerCheck(ctx, now.Database, last); err != nil {
		return false
	}
	mayGainAccess := last.Database.SecurityUnread && options.readsAccess()
	return isSure && !mayGainAccess || a.showsNoChange(ctx, now.Database, last)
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
	isRecorded := !last.Database.SecurityUnread && access.Security.Equal(last.Database.Security)
	return err == nil && (access.SecurityUnread || isRecorded)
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
