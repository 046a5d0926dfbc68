package archive

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/parallel"
)

// longestBackup is how long an archive is taken to have lasted at most, if its end is not on record.
const longestBackup = 24 * time.Hour

// Selection narrows a listing. A zero field lets everything through.
type Selection struct {
	// Account is a URL without credentials. Its scheme does not count.
	Account  string
	Database string
	// Before keeps the archives that had ended by then. One that was under way may hold what came later.
	Before time.Time
}

// Listing is the finished archives that a selection lets through, oldest first.
type Listing struct {
	// files includes those whose manifest cannot be read, if their place and name fit the selection.
	files []*stored
	// folders has what the selection left out too.
	folders map[objectstore.Location]*folder
	before  time.Time
	// later are the files that only their time kept out.
	later []*stored
}

// List reads the manifests below a folder. One that cannot be read is a fault of the listing, not an error.
func List(ctx context.Context, store objectstore.Store, below objectstore.Location, only Selection) (Listing, error) {
	objects, err := store.List(ctx, below)
	if err != nil {
		return Listing{}, err
	}
	files := slices.DeleteFunc(storedAmong(objects), func(file *stored) bool { return !file.hasData || !file.hasManifest })
	if err := readManifests(ctx, store, files); err != nil {
		return Listing{}, err
	}
	files = slices.DeleteFunc(files, func(file *stored) bool {
		wasJustPruned := !file.hasData || errors.Is(file.fault, objectstore.ErrNotFound)
		return wasJustPruned || errors.Is(file.fault, errForeignManifest) || !only.admits(file)
	})
	slices.SortStableFunc(files, func(a, b *stored) int { return a.madeAt().Compare(b.madeAt()) })

	listing := Listing{files: files, folders: foldersAmong(objects), before: only.Before}
	if !only.Before.IsZero() {
		listing.files, listing.later, err = splitAt(ctx, store, files, only.Before)
	}
	return listing, err
}

// splitAt tells the files that had ended by a time from the rest.
func splitAt(ctx context.Context, store objectstore.Store, files []*stored, before time.Time) (ended, later []*stored, err error) {
	hasEnded, err := parallel.Map(ctx, files, func(file *stored) (bool, error) {
		if !file.madeAt().Before(before) {
			return false, nil
		}
		if !file.EndedAt.IsZero() {
			return file.EndedAt.Before(before), nil
		}
		// Without a record, the manifest's own date tells, unless it was damaged since, or copied long after.
		if file.fault != nil || file.madeAt().Add(longestBackup).Before(before) {
			return true, nil //nolint:nilerr // the listing reports the fault
		}
		manifest, err := store.Stat(ctx, manifestBeside(file.At))
		// A store dates its objects to the second.
		return manifest.Modified.Before(before.Truncate(time.Second)), err
	})

	for i, file := range files {
		if hasEnded[i] {
			ended = append(ended, file)
		} else {
			later = append(later, file)
		}
	}
	return ended, later, err
}

func (s Selection) admits(file *stored) bool {
	isOfAccount := strings.EqualFold(addressOf(file.Account), addressOf(s.Account))
	isOfDatabase := file.Database.Name == s.Database
	if file.fault != nil {
		folder := file.folder().Path
		isOfAccount = strings.EqualFold(path.Base(path.Dir(folder)), folderName(addressOf(s.Account)))
		isOfDatabase = path.Base(folder) == folderName(s.Database)
	}
	return (s.Account == "" || isOfAccount) && (s.Database == "" || isOfDatabase)
}

// Archives returns those whose manifest could be read.
func (l Listing) Archives() []Archive {
	var archives []Archive
	for _, file := range l.files {
		if file.fault == nil {
			archives = append(archives, file.Archive)
		}
	}
	return archives
}

// Faults says why each of the others could not.
func (l Listing) Faults() []error {
	var faults []error
	for _, file := range l.files {
		if file.fault != nil {
			faults = append(faults, file.fault)
		}
	}
	return faults
}

// Latest returns the newest archive, or nil if there is none or they are of several databases.
// It fails if the answer would be a guess: between accounts, or past a manifest that cannot be read.
func (l Listing) Latest() (*Archive, error) {
	archives := l.Archives()
	databases := distinct(archives, func(a Archive) string { return a.Database.Name })
	if len(databases) != 1 {
		return nil, nil
	}
	if len(distinct(archives, func(a Archive) string { return strings.ToLower(addressOf(a.Account)) })) > 1 {
		accounts := distinct(archives, func(a Archive) string { return a.Account })
		return nil, fmt.Errorf("%q has archives from %s; set account to the one that you mean",
			databases[0], strings.Join(accounts, " and "))
	}
	latest := archives[len(archives)-1]
	for _, file := range l.files {
		if file.fault == nil {
			continue
		}
		if file.folder() != latest.At.Join("..") {
			return nil, fmt.Errorf("%s may be of another account or database, and its manifest cannot be read; "+
				"set account and database", file.At)
		}
		if file.madeAt().After(latest.CreatedAt) {
			return nil, fmt.Errorf("%s is newer than those listed, and its manifest cannot be read; "+
				"make that readable, or pass over it with before = %q", file.At, file.madeAt().Format(time.RFC3339Nano))
		}
	}
	return &latest, nil
}

// ByDatabase splits the listing by the databases' names.
// A folder in which no manifest can be read goes under its own name.
func (l Listing) ByDatabase() map[string]Listing {
	names := map[objectstore.Location]string{}
	for _, archive := range l.Archives() {
		names[archive.At.Join("..")] = archive.Database.Name
	}
	parts := map[string]Listing{}
	for _, file := range l.files {
		name := cmp.Or(file.Database.Name, names[file.folder()], path.Base(file.folder().Path))
		part := l
		part.files = append(parts[name].files, file)
		parts[name] = part
	}
	return parts
}

// Missed returns the oldest archive of each database that may have existed at the selection's time, and has only
// later ones, as when the earlier ones were pruned. It looks only in the accounts that the listing has.
func (l Listing) Missed() map[string]Archive {
	listed := l.ByDatabase()
	accounts := distinct(l.Archives(), func(a Archive) string { return a.Account })
	missed := map[string]Archive{}
	for _, file := range slices.Backward(l.later) {
		_, isListed := listed[file.Database.Name]
		isNewer := cloudant.Creation{ID: file.Database.CreationID}.Time().After(l.before)
		if !isListed && !isNewer && slices.Contains(accounts, file.Account) {
			missed[file.Database.Name] = file.Archive
		}
	}
	return missed
}

// DepartureOf returns when a backup of the account found an archive's database gone.
// It is zero if none had, by the time of the selection.
func (l Listing) DepartureOf(archive Archive) time.Time {
	foundAt := l.folders[archive.At.Join("..")].departureAfter(archive.CreatedAt)
	if !l.before.IsZero() && !foundAt.Before(l.before) {
		return time.Time{}
	}
	return foundAt
}

// CheckChain fails if the manifests show that an archive's chain is broken.
func (l Listing) CheckChain(last Archive) error {
	if _, err := chainAmong(l.files, last.At); err != nil {
		return explainBreak(last, err)
	}
	return nil
}

func distinct(archives []Archive, field func(Archive) string) []string {
	var all []string
	for _, archive := range archives {
		all = append(all, field(archive))
	}
	slices.Sort(all)
	return slices.Compact(all)
}
