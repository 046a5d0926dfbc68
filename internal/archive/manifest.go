// Package archive copies databases to object storage in couchbackup's format, and back.
package archive

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
)

const (
	formatName       = "terraform-provider-cloudant-archive"
	formatVersion    = 1
	dataSuffix       = ".jsonl.gz"
	manifestSuffix   = ".manifest.json"
	maxManifestBytes = 1 << 20
	maxFolderName    = 200
)

// Reason says why an archive was made.
type Reason string

// The reasons.
const (
	Expiry Reason = "expiry"
	Backup Reason = "backup"
)

// Manifest describes an archive. It is written last, so an archive without one is not finished.
type Manifest struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	Reason    Reason    `json:"reason"`
	Account   string    `json:"account"`
	Database  struct {
		Name        string            `json:"name"`
		Partitioned bool              `json:"partitioned"`
		Shards      int64             `json:"shards"`
		CreationID  string            `json:"creation_id"`
		LastSeq     string            `json:"last_seq"`
		Security    cloudant.Security `json:"security"`
	} `json:"database"`
	Counts      Counts `json:"counts"`
	Attachments bool   `json:"attachments"`
	Bytes       int64  `json:"bytes"`
	SHA256      string `json:"sha256"`
}

// Counts are an archive's figures.
type Counts struct {
	// Documents includes design documents, as the server's own count does.
	Documents        int64 `json:"documents"`
	DeletedDocuments int64 `json:"deleted_documents"`
	// Revisions is the number of entries in the file: every leaf of every document.
	Revisions int64 `json:"revisions"`
}

// Archive is a data file and its manifest.
type Archive struct {
	At objectstore.Location
	Manifest
}

var checksum = regexp.MustCompile(`^[0-9a-f]{64}$`)

// ParseManifest reads a manifest of any released version.
func ParseManifest(r io.Reader) (Manifest, error) {
	var m Manifest
	text, err := io.ReadAll(io.LimitReader(r, maxManifestBytes+1))
	switch {
	case err != nil:
		return m, err
	case len(text) > maxManifestBytes:
		return m, fmt.Errorf("it is over the limit of %d bytes", maxManifestBytes)
	}
	err = json.Unmarshal(bytes.TrimPrefix(text, []byte(jsonvalue.ByteOrderMark)), &m)
	switch {
	case m.Format == formatName && m.Version > formatVersion:
		return m, fmt.Errorf("it has format version %d, and this provider reads up to %d; upgrade the provider", m.Version, formatVersion)
	case err != nil:
		return m, fmt.Errorf("it is not valid: %w", err)
	case m.Format != formatName:
		return m, errForeignManifest
	case m.Version < 1 || !checksum.MatchString(m.SHA256):
		return m, errors.New("it lacks a version or a SHA-256")
	}
	return m, nil
}

var errForeignManifest = errors.New("it is not one of this provider's")

func manifestBeside(data objectstore.Location) objectstore.Location {
	data.Path = strings.TrimSuffix(data.Path, dataSuffix) + manifestSuffix
	return data
}

func readManifest(ctx context.Context, store objectstore.Store, data objectstore.Location) (Archive, error) {
	at := manifestBeside(data)
	r, err := store.Open(ctx, at)
	if err != nil {
		return Archive{}, err
	}
	defer r.Close()
	m, err := ParseManifest(r)
	if err != nil {
		return Archive{}, fmt.Errorf("cannot use the manifest %s: %w", at, err)
	}
	return Archive{data, m}, nil
}

func writeManifest(ctx context.Context, store objectstore.Store, a Archive) error {
	text, err := json.MarshalIndent(a.Manifest, "", "  ")
	if err != nil {
		return err
	}
	if err := store.Put(ctx, manifestBeside(a.At), bytes.NewReader(append(text, '\n')), 0); err != nil {
		return err
	}
	stored, err := readManifest(ctx, store, a.At)
	if err == nil && !jsonvalue.Equal(jsonvalue.From(stored.Manifest), jsonvalue.From(a.Manifest)) {
		err = fmt.Errorf("%s does not read back as it was written", manifestBeside(a.At))
	}
	return err
}

// List returns the finished archives below a folder, oldest first.
func List(ctx context.Context, store objectstore.Store, folder objectstore.Location) ([]Archive, error) {
	objects, err := store.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	present := map[objectstore.Location]bool{}
	for _, object := range objects {
		present[object] = true
	}
	objects = slices.DeleteFunc(objects, func(object objectstore.Location) bool {
		return !strings.HasSuffix(object.Path, dataSuffix) || !present[manifestBeside(object)]
	})
	archives, err := cloudant.Map(ctx, objects, func(data objectstore.Location) (Archive, error) {
		a, err := readManifest(ctx, store, data)
		if errors.Is(err, errForeignManifest) {
			return Archive{}, nil
		}
		return a, err
	})
	archives = slices.DeleteFunc(archives, func(a Archive) bool { return a.Format == "" })
	slices.SortStableFunc(archives, func(a, b Archive) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return archives, err
}

// folderOf keeps accounts that share a bucket apart.
func folderOf(root objectstore.Location, account, database string) objectstore.Location {
	_, address, _ := strings.Cut(account, "://")
	return root.Join(folderName(address), folderName(database))
}

var unsafeInKey = regexp.MustCompile(`[^a-zA-Z0-9._-]`)

// folderName is safe in a key and a file name, and distinct for distinct text.
func folderName(text string) string {
	name := unsafeInKey.ReplaceAllStringFunc(text, func(c string) string { return fmt.Sprintf("=%X", c) })
	if len(name) > maxFolderName {
		return fmt.Sprintf("%.150s=%.16x", name, sha256.Sum256([]byte(text)))
	}
	return name
}

// newFileName never repeats, so no archive is overwritten, and names sort by age.
func newFileName(at time.Time) string {
	return at.Format("20060102T150405.000Z") + "-" + strings.ToLower(rand.Text()[:10]) + dataSuffix
}
