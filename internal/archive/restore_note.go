package archive

import (
	"context"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/policy"
)

const restoreNoteName = "terraform-restore"

// Owner says whose a restored database is.
type Owner string

// The owners.
const (
	// ByItself is a database that was restored on purpose. No series expires it, whatever its name.
	ByItself Owner = ""
	// BySeries is a member, which expires like the rest.
	BySeries Owner = "series"
	// ByDrill is a copy that any drill may delete.
	ByDrill Owner = "drill"
)

// restoreNote says how far a restore got. It stays afterwards, to say whose the database is.
type restoreNote struct {
	Source string `json:"source"`
	SHA256 string `json:"sha256"`
	// Sent counts the data documents, from the start of the first file, that the server has stored.
	Sent     int64 `json:"sent"`
	Finished bool  `json:"finished"`
	Owner    Owner `json:"owner,omitempty"`
}

// readRestoreNote returns nil for a database that was not restored.
func readRestoreNote(ctx context.Context, client *cloudant.Client, database string) (*restoreNote, error) {
	note, err := cloudant.ReadNote[restoreNote](ctx, client, database, restoreNoteName)
	return note, unlessClosedToNotes(database, err)
}

func writeRestoreNote(ctx context.Context, client *cloudant.Client, database string, note restoreNote) error {
	return unlessClosedToNotes(database, cloudant.WriteNote(ctx, client, database, restoreNoteName, note))
}

// unlessClosedToNotes drops a refusal by a system database, for whose _local documents IAM has no permission.
func unlessClosedToNotes(database string, err error) error {
	if policy.IsSystemDatabase(database) && cloudant.IsForbidden(err) {
		return nil
	}
	return err
}

// Origin is the restore that filled a database, wholly or in part.
type Origin struct {
	// URL is that of the backup.
	URL        string
	Owner      Owner
	IsFinished bool
}

// IsOf reports whether there was a restore, and from that URL, however it is spelt.
func (o *Origin) IsOf(url string) bool {
	at, err := objectstore.ParseLocation(url)
	return o != nil && err == nil && at.String() == o.URL
}

// OriginOf returns nil for a database that was not restored.
func OriginOf(ctx context.Context, client *cloudant.Client, database string) (*Origin, error) {
	note, err := readRestoreNote(ctx, client, database)
	if note == nil {
		return nil, err
	}
	return &Origin{URL: note.Source, Owner: note.Owner, IsFinished: note.Finished}, err
}

// IsRestored reports whether a database was filled from a backup on its own, and so is no series' to delete.
func IsRestored(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	origin, err := OriginOf(ctx, client, database)
	return origin != nil && origin.Owner != BySeries, err
}

// HandToSeries lets a restored database expire with its series.
func HandToSeries(ctx context.Context, client *cloudant.Client, database string) error {
	note, err := readRestoreNote(ctx, client, database)
	if note == nil || err != nil {
		return err
	}
	note.Owner = BySeries
	return writeRestoreNote(ctx, client, database, *note)
}
