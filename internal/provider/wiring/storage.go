package wiring

import (
	"context"
	"sync"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/objectstore"
)

// Storage opens s3:// and file:// URLs with the provider's settings.
// Nothing asks for credentials until a URL is opened.
type Storage struct {
	client           *cloudant.Client
	settings         objectstore.Settings
	keys             encryption.Keys
	allowWeakerCheck bool
	// probes holds a function for each URL, so that an apply tries a folder once however many resources name it.
	probes *sync.Map
}

// Open returns the store that a URL points into, and the place in it.
func (s Storage) Open(url string) (archive.Store, objectstore.Location, error) {
	location, err := objectstore.ParseLocation(url)
	if err != nil {
		return archive.Store{}, objectstore.Location{}, err
	}
	store, err := s.settings.Open(location)
	return archive.Store{Store: store, Keys: s.keys}, location, err
}

// OpenBackup reads the backup at a URL from end to end.
func (s Storage) OpenBackup(ctx context.Context, url string) (archive.Source, error) {
	store, location, err := s.Open(url)
	if err != nil {
		return archive.Source{}, err
	}
	return archive.OpenSource(ctx, store, location)
}

// CheckKey fails if the provider's keys are known not to open the archive at a URL.
func (s Storage) CheckKey(ctx context.Context, url string) error {
	location, _ := objectstore.ParseLocation(url) // it was validated, or is not known yet
	return archive.CheckKey(ctx, s.keys, s.settings, location)
}

// CheckSecrets fails if a database may be archived only with encryption, and the provider has none.
func (s Storage) CheckSecrets(database string) error {
	return archive.CheckSecrets(s.keys, database)
}

// Settings returns the provider's object_storage.
func (s Storage) Settings() objectstore.Settings { return s.settings }

// Archiver returns an archiver of the provider's server that writes below a URL.
func (s Storage) Archiver(url string, progress func(message string)) (archive.Archiver, error) {
	store, root, err := s.Open(url)
	if err != nil {
		return archive.Archiver{}, err
	}
	return archive.Archiver{
		Client:           s.client,
		Store:            store,
		Root:             root,
		Progress:         progress,
		AllowWeakerCheck: s.allowWeakerCheck,
		AllowExpiration:  s.settings.AllowExpiration,
	}, nil
}
