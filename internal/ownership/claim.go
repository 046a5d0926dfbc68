package ownership

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

// Owner is one resource's hold on an object. With create_before_destroy, a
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

func (o Owner) markName() string {
	sum := sha256.Sum256([]byte(o.Subject))
	return fmt.Sprintf("terraform-owner-%x", sum[:8])
}

// Claim records that the owner has adopted the object.
func (o Owner) Claim(ctx context.Context, client *cloudant.Client, database string) error {
	return cloudant.WriteMark(ctx, client, database, o.markName(), claim(o))
}

// Succeeded reports whether a later resource has adopted the object.
func (o Owner) Succeeded(ctx context.Context, client *cloudant.Client, database string) (bool, error) {
	mark, err := cloudant.ReadMark[claim](ctx, client, database, o.markName())
	return mark != nil && !o.Since.IsZero() && mark.Since.After(o.Since), err
}
