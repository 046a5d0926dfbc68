package archive

import (
	"context"
	"fmt"

	"terraform-provider-cloudant/internal/cloudant"
)

// Access is what a manifest says of a database's access list.
type Access struct {
	Security cloudant.Security `json:"security"`
	// SecurityUnread is set in a backup whose credentials may not read it, so that Security says nothing.
	SecurityUnread bool `json:"security_unread,omitempty"`
}

// readAccess comes before the data is read, so that a refusal does not come after hours of that.
func readAccess(ctx context.Context, client *cloudant.Client, database string) (Access, error) {
	security, err := client.Security(ctx, database)
	if cloudant.IsUnsupported(err) { // Gen 2 keeps permissions in IAM
		return Access{}, nil
	}
	return Access{Security: security}, err
}

// BackupAccess is what a backup will record. A backup does without it, since on Cloudant
// only a key that can delete every database may read it.
func BackupAccess(ctx context.Context, client *cloudant.Client, database string) (Access, error) {
	access, err := readAccess(ctx, client, database)
	if cloudant.IsForbidden(err) {
		return Access{SecurityUnread: true}, nil
	}
	return access, err
}

// DescribeUnread says what a backup with SecurityUnread lacks.
func DescribeUnread(database string) string {
	return fmt.Sprintf("The backup of %q does without its access list, which only the Manager role may read", database)
}
