package archive

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// minChainDays is how long a chain must outlast its newest link, for the next night's backup to find it whole.
const minChainDays = 2

// CheckLasts fails if a rule of the bucket will delete an archive that is to be a database's only copy.
func (a Archiver) CheckLasts(ctx context.Context, archive Archive) error {
	if a.AllowExpiration {
		return nil
	}
	object, err := a.Store.Stat(ctx, archive.At)
	if err != nil {
		return err
	}
	expires := cmp.Or(archive.expires, object.Expires)
	if expires.IsZero() {
		return nil
	}
	return fmt.Errorf("a rule of the bucket will delete the archive on %s, and it would be the only copy, "+
		"so the database was kept. Take the rule off %s. If the data may go then, add this to the provider block:\n\n"+
		"  object_storage = { allow_expiration = true }", expires.Format(time.DateOnly), a.Root)
}

// expiresWithin reports whether the bucket will delete an object before some days are over.
func expiresWithin(expires time.Time, days int64) bool {
	return !expires.IsZero() && expires.Before(time.Now().AddDate(0, 0, int(days)))
}

// checkKept fails if a rule of the bucket will delete a new backup before its keep_days are over.
func (a Archiver) checkKept(backup Archive) error {
	keepDays := backup.Retention.KeepDays
	if keepDays == 0 || !expiresWithin(backup.expires, keepDays) {
		return nil
	}

	cure := fmt.Sprintf("Take the rule off %s, or have it wait longer than keep_days", a.Root)
	if days := int64(time.Until(backup.expires) / day); days > 0 {
		cure += fmt.Sprintf(". Or ask for no more than it allows:\n\n  keep_days = %d", days)
	}
	return fmt.Errorf("a rule of the bucket will delete the backup on %s, before its %d days are over. %s",
		backup.expires.Format(time.DateOnly), keepDays, cure)
}
