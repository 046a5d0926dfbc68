package archive

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/parallel"
)

// stored is what a folder has of one archive: its data file, its manifest, or both.
type stored struct {
	// Archive has a manifest only after readManifests, and then only if fault is nil.
	Archive
	hasData     bool
	hasManifest bool
	// name is zero if the provider did not give it.
	name fileName
	// fault says why the manifest cannot be used.
	fault error
}

// storedAmong returns the archives in a listing, in the order of their names. It reads no object.
func storedAmong(objects []objectstore.Location) []*stored {
	var all []*stored
	byManifest := map[objectstore.Location]*stored{}
	for _, object := range objects {
		data := object
		stem, isManifest := strings.CutSuffix(object.Path, manifestSuffix)
		if isManifest {
			data.Path = stem + dataSuffix
		} else if !isDataFile(object.Path) {
			continue
		}
		file := byManifest[manifestBeside(data)]
		if file == nil {
			file = &stored{Archive: Archive{At: data}}
			file.name = parseFileName(data)
			byManifest[manifestBeside(data)] = file
			all = append(all, file)
		}
		if isEncrypted(data) { // a file of the same name without .age is someone's decrypted copy
			file.At = data
		}
		file.hasManifest = file.hasManifest || isManifest
		file.hasData = file.hasData || !isManifest
	}
	return all
}

// readManifests gives each file its manifest or its fault. It fails only if the store itself does.
func readManifests(ctx context.Context, store objectstore.Store, files []*stored) error {
	return parallel.Each(ctx, files, func(file *stored) error {
		if !file.hasManifest {
			file.fault = fmt.Errorf("%s has no manifest", file.At)
			return nil
		}
		archive, err := readManifest(ctx, store, file.At)
		if isObjectsFault(err) {
			file.fault = err
			return nil
		}
		file.Manifest = archive.Manifest
		if len(file.EncryptedTo) > 0 && !isEncrypted(file.At) { // the encrypted file is gone
			file.At.Path += encryptedSuffix
			file.hasData = false
		}
		return err
	})
}

// isObjectsFault tells what is wrong with one object from what is wrong with the store.
func isObjectsFault(err error) bool {
	return errors.Is(err, errBadManifest) ||
		errors.Is(err, objectstore.ErrColdStorage) ||
		errors.Is(err, objectstore.ErrNotFound)
}

func (s *stored) folder() objectstore.Location { return s.At.Join("..") }

func (s *stored) isNamed() bool { return s.name.chain != "" }

// isBackup reports whether the file is a backup with both its parts. Its manifest must have been read.
func (s *stored) isBackup() bool { return s.hasData && s.fault == nil && s.Reason == Backup }

func (s *stored) standsUntilNext() bool { return s.Retention != nil && s.Retention.UntilNext }

// isOfCreation reports whether the file is of the same database as another archive, and not only of its name.
func (s *stored) isOfCreation(other Manifest) bool {
	return s.Database.CreationID == other.Database.CreationID
}

// madeAt goes by the name where there is no manifest to go by.
func (s *stored) madeAt() time.Time {
	if s.CreatedAt.IsZero() {
		return s.name.madeAt
	}
	return s.CreatedAt
}

// chainAmong returns the chain that ends in one of some files, whose manifests have been read.
func chainAmong(files []*stored, last objectstore.Location) (chain, error) {
	byData := map[objectstore.Location]*stored{}
	for _, file := range files {
		byData[file.At] = file
	}
	find := func(data objectstore.Location) (Archive, error) {
		file := byData[data]
		if file == nil || !file.hasData {
			return Archive{}, fmt.Errorf("%s is missing", data)
		}
		return file.Archive, file.fault
	}
	end, err := find(last)
	if err != nil {
		return nil, err
	}
	return followParents(end, find)
}
