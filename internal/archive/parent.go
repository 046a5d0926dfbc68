package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/parallel"
)

const day = 24 * time.Hour

// errNewChain says that nothing is wrong, and a full backup is due.
var errNewChain = errors.New("a new chain is due")

// findParent returns the newest backup of a database, if an incremental may go on from it.
// If not, it fails with errNewChain or errBrokenChain.
func (a Archiver) findParent(ctx context.Context, info cloudant.Database, options BackupOptions) (Archive, error) {
	found, err := a.folderFor(ctx, info.Name)
	if err != nil {
		return Archive{}, err
	}
	links, err := a.newestChain(ctx, found, options.Previous)
	if err != nil {
		return Archive{}, err
	}
	if reason := a.whyChainEnds(links, info, options.FullEveryDays); reason != "" {
		return Archive{}, fmt.Errorf("%w: %s", errNewChain, reason)
	}
	return links.last(), a.checkLinks(ctx, links, options.Retention)
}

// checkLinks fails unless every link of a chain is whole, and will last.
func (a Archiver) checkLinks(ctx context.Context, links chain, retention Retention) error {
	// Each link has its own result, so that one kind of failure does not hide another.
	days := max(retention.KeepDays, minChainDays)
	objections, err := parallel.Map(ctx, links, func(link Archive) (error, error) { return a.checkLink(ctx, link, days) })
	return cmp.Or(cmp.Or(objections...), err)
}

// checkLink returns why a chain cannot go on past a link, as errBrokenChain or errNewChain, or nil.
func (a Archiver) checkLink(ctx context.Context, link Archive, days int64) (objection, err error) {
	object, _ := a.Store.Stat(ctx, link.At) // without it, the file is read
	damage, err := a.findDamage(ctx, link, object)
	switch {
	case damage != "":
		return fmt.Errorf("%w: %s", errBrokenChain, damage), nil
	case expiresWithin(object.Expires, days):
		return fmt.Errorf("%w: a rule of the bucket will delete %s within %d days", errNewChain, link.At, days), nil
	default:
		return nil, err
	}
}

// newestChain reads the manifests of the chain that ends in the newest file of a database's folder.
func (a Archiver) newestChain(ctx context.Context, found *folder, previous objectstore.Location) (chain, error) {
	files := slices.Clone(found.files)
	isPrevious := func(file *stored) bool { return manifestBeside(file.At) == manifestBeside(previous) }
	if previous.Join("..") == found.at && !slices.ContainsFunc(files, isPrevious) {
		return nil, fmt.Errorf("%w: %s is missing", errBrokenChain, previous)
	}

	// A file from a machine whose clock is ahead would otherwise stay the newest.
	now := time.Now()
	files = slices.DeleteFunc(files, func(file *stored) bool { return !file.isNamed() || file.name.madeAt.After(now) })
	if len(files) == 0 {
		return nil, fmt.Errorf("%w: there is no earlier backup", errNewChain)
	}
	newest := files[len(files)-1]
	files = slices.DeleteFunc(files, func(file *stored) bool { return file.name.chain != newest.name.chain })
	if err := readManifests(ctx, a.Store, files); err != nil {
		return nil, err
	}

	links, err := chainAmong(files, newest.At)
	switch {
	case errors.Is(err, objectstore.ErrColdStorage):
		return nil, fmt.Errorf("%w: the last one is in cold storage", errNewChain)
	case err != nil && !newest.hasManifest && !isPrevious(newest):
		return nil, fmt.Errorf("%w: the last backup did not finish", errNewChain)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", errBrokenChain, err)
	}
	return links, nil
}

// whyChainEnds returns the reason why a chain takes no more incrementals, or "".
func (a Archiver) whyChainEnds(links chain, info cloudant.Database, fullEveryDays int64) string {
	days := int64(time.Since(links[0].CreatedAt.Truncate(day)) / day)
	switch reason := a.whyNoLinkFits(links.last(), info); {
	case reason != "":
		return reason
	case days >= fullEveryDays:
		return "the last full backup is from " + links[0].CreatedAt.Format(time.DateOnly)
	case len(links) >= maxChainLinks:
		return fmt.Sprintf("the last has %d links", len(links))
	default:
		return ""
	}
}

// whyNoLinkFits returns the reason why a backup and the changes since would not make up a database, or "".
func (a Archiver) whyNoLinkFits(last Archive, info cloudant.Database) string {
	switch {
	case !a.isBackupOf(last.Manifest, info.Name) || last.Seal == "":
		return "the newest archive is not one that an incremental can follow"
	case last.Database.CreationID != info.CreationID || last.Database.Partitioned != info.Props.Partitioned:
		return "the database was made again"
	case !a.Store.hasKeysOf(last.Manifest):
		return "encrypt_to has changed"
	case last.Purges != info.PurgeCount():
		return "documents were purged, which the changes feed does not show"
	default:
		return ""
	}
}

// findMissing returns why a backup that the caller knows of is no longer in a database's folder, or nil.
func (a Archiver) findMissing(ctx context.Context, database string, previous objectstore.Location) error {
	if previous.Join("..") != folderOf(a.Root, a.Client.URL(), database) {
		return nil
	}
	for _, part := range []objectstore.Location{previous, manifestBeside(previous)} {
		if _, err := a.Store.Stat(ctx, part); errors.Is(err, objectstore.ErrNotFound) {
			return fmt.Errorf("%s is missing", part)
		}
	}
	return nil
}

// findDamage says how a link differs from what was verified when it was made, or returns "".
// It downloads the file only if the store's own tag does not vouch for it.
func (a Archiver) findDamage(ctx context.Context, link Archive, object objectstore.Info) (string, error) {
	if link.Seal != link.seal() {
		return fmt.Sprintf("%s was changed", manifestBeside(link.At)), nil
	}
	if object.Size == link.Bytes && object.ETag != "" && object.ETag == link.ETag {
		return "", nil
	}
	sum, err := objectstore.SHA256(ctx, a.Store, link.At)
	switch {
	case isObjectsFault(err):
		return err.Error(), nil
	case err == nil && sum != link.SHA256:
		return fmt.Sprintf("%s does not have the checksum that its manifest gives", link.At), nil
	default:
		return "", err
	}
}
