package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// releasedCommit is the release whose states, notes and archives today's code must take over.
const releasedCommit = "ab8d94940cc175e002f6776ed46b697294ea0a65"

var releasedCLI = sync.OnceValues(func() (*CLI, error) {
	return NewReleasedCLI(context.Background(), pool.folder)
})

// NewReleasedCLI builds the released provider, from the checkout's history, below a folder.
func NewReleasedCLI(ctx context.Context, parent string) (*CLI, error) {
	folder := filepath.Join(parent, "released")
	source := filepath.Join(folder, "source")
	if err := exportCommit(ctx, releasedCommit, source); err != nil {
		return nil, err
	}
	return newCLI(ctx, source, folder)
}

// ReleasedCLI returns the released provider's CLI that tests share.
func ReleasedCLI(t *testing.T) *CLI {
	t.Helper()
	cli, err := releasedCLI()
	if err != nil {
		t.Fatal(err)
	}
	return cli
}

// exportCommit writes the files of a commit into a new folder.
func exportCommit(ctx context.Context, commit, folder string) error {
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return err
	}
	tarball := folder + ".tar"
	export := exec.CommandContext(ctx, "git", "-C", Root(), "archive", "--output", tarball, commit)
	if output, err := export.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot read commit %.7s, for which a clone needs its whole history; "+
			"in a shallow one, run git fetch --unshallow: %w\n%s", commit, err, output)
	}
	unpack := exec.CommandContext(ctx, "tar", "-xf", tarball, "-C", folder)
	if output, err := unpack.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot unpack commit %.7s: %w\n%s", commit, err, output)
	}
	return nil
}
