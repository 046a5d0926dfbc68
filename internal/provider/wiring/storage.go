package wiring

import (
	"sync"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
)

// Storage opens s3:// and file:// URLs with the provider's settings.
// Nothing asks for credentials until a URL is opened.
type Storage struct {
	client           *cloudant.Client
	settings         objectstore.Settings
	allowWeakerCheck bool
	// probes holds a function for each URL, so that an apply tries a folder once however many resources name it.
	probes *sync.Map
}

// Open returns the store that a URL points into, and the place in it.
func (s Storage) Open(url string) (objectstore.Store, objectstore.Location, error) {
	location, err := objectstore.ParseLocation(url)
	if err != nil {
		return nil, objectstore.Location{}, err
	}
	store, err := s.settings.Open(location)
	return store, location, err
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
