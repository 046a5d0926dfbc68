package ownership

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/hashicorp/terraform-plugin-log/tflog"
)

const lockRetry = 20 * time.Millisecond

// LockCreating waits until no other provider block of this configuration holds the lock for
// an account, and takes it. Each block is a process of its own, and they share only the disk.
// If the disk cannot be locked, the run goes on without.
func LockCreating(ctx context.Context, accountURL string) (unlock func(), err error) {
	path := notePath("counting", []string{accountURL})
	lock := flock.New(path)
	err = os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		tflog.Warn(ctx, "Another provider block may create databases at the same moment: "+err.Error())
		return func() {}, ctx.Err()
	}
	return func() { _ = lock.Unlock() }, nil // the lock ends with the process in any case
}
