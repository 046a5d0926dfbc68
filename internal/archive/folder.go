package archive

import (
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/objectstore"
)

const (
	// departureSuffix follows a time in the name of a file which says that the database was found gone then.
	departureSuffix = ".departed"
	departureText   = "A backup found this database gone, at the time in this file's name.\n"
)

// folder is what the store has of one database's name, oldest first.
type folder struct {
	at         objectstore.Location
	files      []*stored
	departures []time.Time
}

// folderFor lists the folder of one of the account's databases.
func (a Archiver) folderFor(ctx context.Context, database string) (*folder, error) {
	at := folderOf(a.Root, a.Client.URL(), database)
	objects, err := a.Store.List(ctx, at)
	if found := foldersAmong(objects)[at]; found != nil {
		return found, err
	}
	return &folder{at: at}, err
}

// foldersAmong sorts a listing into folders. It reads no object.
func foldersAmong(objects []objectstore.Location) map[objectstore.Location]*folder {
	folders := map[objectstore.Location]*folder{}
	around := func(object objectstore.Location) *folder {
		at := object.Join("..")
		if folders[at] == nil {
			folders[at] = &folder{at: at}
		}
		return folders[at]
	}

	for _, file := range storedAmong(objects) {
		found := around(file.At)
		found.files = append(found.files, file)
	}
	for _, object := range objects {
		if foundAt, err := time.Parse(nameTime+departureSuffix, path.Base(object.Path)); err == nil {
			found := around(object)
			found.departures = append(found.departures, foundAt)
		}
	}
	return folders
}

func (f *folder) departureFile(foundAt time.Time) objectstore.Location {
	return f.at.Join(foundAt.Format(nameTime) + departureSuffix)
}

// recordDeparture notes in the store that the database is gone now.
func (f *folder) recordDeparture(ctx context.Context, store objectstore.Store) error {
	now := time.Now().UTC().Truncate(time.Millisecond)
	if _, err := store.Put(ctx, f.departureFile(now), strings.NewReader(departureText), 0); err != nil {
		return err
	}
	f.departures = append(f.departures, now)
	return nil
}

// departureAfter returns when the database was first found gone after a time, or zero.
func (f *folder) departureAfter(moment time.Time) time.Time {
	if at := slices.IndexFunc(f.departures, moment.Before); at >= 0 {
		return f.departures[at]
	}
	return time.Time{}
}

// lastBackup returns the newest of the whole backups that pass a test, or nil. The manifests must have been read.
func lastBackup(files []*stored, passes func(*stored) bool) *stored {
	for _, file := range slices.Backward(files) {
		if file.isBackup() && passes(file) {
			return file
		}
	}
	return nil
}

// lastBackupOf is lastBackup for this account's backups of a database.
func (a Archiver) lastBackupOf(database string, files []*stored) *stored {
	return lastBackup(files, func(file *stored) bool { return a.isBackupOf(file.Manifest, database) })
}

// replacedAt returns when a file stopped being the newest backup of a database that exists. It is now if the file still is.
func (f *folder) replacedAt(file *stored, now time.Time) time.Time {
	var ends []time.Time
	if foundAt := f.departureAfter(file.madeAt()); !foundAt.IsZero() {
		ends = append(ends, foundAt)
	}
	for _, later := range f.files {
		if later.isBackup() && later.madeAt().After(file.madeAt()) {
			ends = append(ends, later.madeAt())
		}
	}
	if len(ends) == 0 {
		return now
	}
	return slices.MinFunc(ends, time.Time.Compare)
}
