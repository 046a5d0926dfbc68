// Package archive copies databases to object storage in couchbackup's format, and back.
package archive

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/usertext"
)

const (
	formatName    = "terraform-provider-cloudant-archive"
	formatVersion = 1
	// incrementalFormat has a name of its own, so that no release that lacks it lists or restores one.
	incrementalFormat = "terraform-provider-cloudant-incremental"
	dataSuffix        = ".jsonl.gz"
	manifestSuffix    = ".manifest.json"
	maxManifestBytes  = 1 << 20
)

// Reason says why an archive was made.
type Reason string

// The reasons.
const (
	Expiry  Reason = "expiry"
	Destroy Reason = "destroy"
	Retire  Reason = "retire"
	Backup  Reason = "backup"
)

// Manifest describes an archive. It is written last, so an archive without one is not finished.
type Manifest struct {
	Format    string    `json:"format"`
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	// EndedAt is when the last document had been read. Releases before 0.3.0 did not record it.
	EndedAt  time.Time `json:"ended_at,omitzero"`
	Reason   Reason    `json:"reason"`
	Account  string    `json:"account"`
	Database struct {
		Name        string `json:"name"`
		Partitioned bool   `json:"partitioned"`
		Shards      int64  `json:"shards"`
		CreationID  string `json:"creation_id"`
		LastSeq     string `json:"last_seq"`
		Access
	} `json:"database"`
	Counts      Counts `json:"counts"`
	Attachments bool   `json:"attachments"`
	Bytes       int64  `json:"bytes"`
	SHA256      string `json:"sha256"`
	// EncryptedTo lists the public keys of an encrypted data file. Bytes and SHA256 are of the file as it is stored.
	EncryptedTo []string `json:"encrypted_to,omitempty"`
	// WeakerCheck, if set, says why the copies could not be read one by one, so that the archive may be short.
	WeakerCheck string `json:"weaker_check,omitempty"`
	// Retention is set in a backup. Releases before 0.3.0 did not record it.
	Retention *Retention `json:"retention,omitempty"`
	// Parent is set in an incremental.
	Parent *Parent `json:"parent,omitempty"`
	Continuation
}

// Parent is the backup that an incremental goes on from.
type Parent struct {
	// File is the name of its data file, in the same folder, so that a chain can be moved whole.
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// Continuation is what a later backup needs to know of this one. A restore needs none of it.
type Continuation struct {
	// Sequences say how far each copy was read.
	Sequences []string `json:"sequences,omitempty"`
	// Positions say how the copies stood before they were read, in a backup of an account.
	Positions drift.Positions `json:"positions,omitempty"`
	// AnyCopy is set if the server did not let the copies be chosen.
	AnyCopy bool `json:"any_copy,omitempty"`
	// Purges counts the database's purges.
	Purges string `json:"purges,omitempty"`
	// Server is the server's own id, if it tells one.
	Server string `json:"server,omitempty"`
	// ETag is the store's tag of the data file that was read back.
	ETag string `json:"etag,omitempty"`
	// Seal is a checksum of the fields that a chain depends on.
	Seal string `json:"seal,omitempty"`
}

// IsIncremental reports whether the archive holds only what changed since another.
func (m Manifest) IsIncremental() bool { return m.Format == incrementalFormat }

// HadWeakerCheck reports whether a copy that lagged may have left the archive short.
func (m Manifest) HadWeakerCheck() bool { return m.WeakerCheck != "" || m.AnyCopy }

// ParentAt returns where an incremental's parent is.
func (a Archive) ParentAt() objectstore.Location { return a.At.Join("..", a.Parent.File) }

// seal returns what Seal should be.
func (m Manifest) seal() string {
	text, _ := json.Marshal([]any{ // plain data cannot fail
		m.SHA256, m.Bytes, m.Counts.Revisions, m.Database.Partitioned, m.Parent, m.Sequences, m.AnyCopy,
	})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// Counts are an archive's figures.
type Counts struct {
	// Documents includes design documents, as the server's own count does.
	Documents        int64 `json:"documents"`
	DeletedDocuments int64 `json:"deleted_documents"`
	// Revisions is the number of entries in the file: every leaf of every document.
	Revisions int64 `json:"revisions"`
}

func (c *Counts) add(isDeleted bool) {
	if isDeleted {
		c.DeletedDocuments++
	} else {
		c.Documents++
	}
}

// Archive is a data file and its manifest.
type Archive struct {
	At objectstore.Location
	Manifest
	// expires is what the store said of the data file as it was uploaded.
	expires time.Time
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
	err = json.Unmarshal([]byte(usertext.Decode(string(text))), &m)
	isOurs := m.Format == formatName || m.IsIncremental()
	switch {
	case isOurs && m.Version > formatVersion:
		return m, fmt.Errorf("it has format version %d, and this provider reads up to %d; "+
			"upgrade the provider", m.Version, formatVersion)
	case err != nil:
		return m, fmt.Errorf("it is not valid: %w", err)
	case !isOurs:
		return m, errForeignManifest
	case m.Version < 1 || !checksum.MatchString(m.SHA256):
		return m, errors.New("it lacks a version or a SHA-256")
	case m.IsIncremental() && (m.Parent == nil || !isFileName(m.Parent.File)):
		return m, errors.New("it is an incremental's, and does not name a parent in its own folder")
	case !m.IsIncremental() && m.Parent != nil:
		return m, errors.New("it is a full archive's, and names a parent")
	}
	return m, nil
}

var (
	// errBadManifest tells what is wrong with a manifest from what is wrong with the store.
	errBadManifest     = errors.New("cannot use the manifest")
	errForeignManifest = errors.New("it is not one of this provider's")
)

func manifestBeside(data objectstore.Location) objectstore.Location {
	data.Path = stemOf(data.Path) + manifestSuffix
	return data
}

func readManifest(ctx context.Context, store objectstore.Store, data objectstore.Location) (Archive, error) {
	at := manifestBeside(data)
	r, err := store.Open(ctx, at)
	if err != nil {
		return Archive{}, err
	}
	defer r.Close()
	text, err := io.ReadAll(io.LimitReader(r, maxManifestBytes+1))
	if err != nil {
		return Archive{}, fmt.Errorf("cannot read %s: %w", at, err)
	}
	m, err := ParseManifest(bytes.NewReader(text))
	if err != nil {
		return Archive{}, fmt.Errorf("%w %s: %w", errBadManifest, at, err)
	}
	return Archive{At: data, Manifest: m}, nil
}

func writeManifest(ctx context.Context, store objectstore.Store, a Archive) error {
	text, err := json.MarshalIndent(a.Manifest, "", "  ")
	if err != nil {
		return err
	}
	if _, err := store.Put(ctx, manifestBeside(a.At), bytes.NewReader(append(text, '\n')), 0); err != nil {
		return err
	}
	stored, err := readManifest(ctx, store, a.At)
	if err == nil && !jsonvalue.Equal(jsonvalue.From(stored.Manifest), jsonvalue.From(a.Manifest)) {
		err = fmt.Errorf("%s does not read back as it was written", manifestBeside(a.At))
	}
	return err
}
