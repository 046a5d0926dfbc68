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

// Release is a version whose states, notes and archives today's code must take over.
type Release struct {
	Version string

	commit string
	built  sync.Once
	cli    *CLI
	err    error
}

// Every release, by its version.
var (
	Release010 = &Release{Version: "0.1.0", commit: "ab8d94940cc175e002f6776ed46b697294ea0a65"}
	Release020 = &Release{Version: "0.2.0", commit: "1501948fd6e94b83772ab4f40e5405ddaa613b62"}
)

// build builds the release, from the checkout's history, below a folder.
func (r *Release) build(ctx context.Context, parent string) (*CLI, error) {
	folder := filepath.Join(parent, "release-"+r.Version)
	source := filepath.Join(folder, "source")
	if err := exportCommit(ctx, r.commit, source); err != nil {
		return nil, err
	}
	return newCLI(ctx, source, folder, r.Version)
}

// SharedCLI returns the release's CLI that tests share.
func (r *Release) SharedCLI(t *testing.T) *CLI {
	t.Helper()
	r.built.Do(func() { r.cli, r.err = r.build(context.Background(), pool.folder) })
	if r.err != nil {
		t.Fatal(r.err)
	}
	return r.cli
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
