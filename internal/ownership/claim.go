package ownership

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

// Owner is the resource that manages an object. With create_before_destroy, a
// replacement adopts the very object that its predecessor is about to delete;
// its claim tells the predecessor to leave the object alone.
type Owner struct {
	// Subject names the object within its database.
	Subject string
	// Since is when the resource was created or imported.
	Since time.Time
}

type claim struct {
	Subject string    `json:"subject"`
	Since   time.Time `json:"since"`
}

func (o Owner) noteName() string {
	sum := sha256.Sum256([]byte(o.Subject))
	return fmt.Sprintf("terraform-owner-%x", sum[:8])
}

// Claim records that the owner has adopted the object.
func (o Owner) Claim(ctx context.Context, client *cloudant.Client, database string) error {
	err := cloudant.WriteNote(ctx, client, database, o.noteName(), claim(o))
	return ignoreClosedNotes(database, err)
}

// ignoreClosedNotes passes over a refusal in the system databases, where IAM may have no action for _local.
func ignoreClosedNotes(database string, err error) error {
	if database == cloudant.UsersDatabase || database == cloudant.ReplicatorDatabase {
		return ignoreForbidden(err)
	}
	return err
}

// Successor returns the later resource that has adopted the object, or nil.
func (o Owner) Successor(ctx context.Context, client *cloudant.Client, database string) (*Owner, error) {
	if o.Subject == "" || o.Since.IsZero() {
		return nil, nil
	}
	note, err := cloudant.ReadNote[claim](ctx, client, database, o.noteName())
	if err != nil || note == nil || !note.Since.After(o.Since) {
		return nil, ignoreClosedNotes(database, err)
	}
	return (*Owner)(note), nil
}
