// Package testenv starts the real servers and runs the real CLI, for the tests,
// the demo and the benchmarks. It is not linked into the provider.
package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// tool is a pinned program.
type tool struct {
	pkg     string
	version string
	// variable names the user's own copy.
	variable string
	// npm is set for a package that is not on conda-forge.
	npm bool
}

var tools = map[string]tool{
	"terraform":     {pkg: "terraform", version: "1.15.5", variable: "TEST_TERRAFORM"},
	"tofu":          {pkg: "opentofu", version: "1.11.5", variable: "TEST_TOFU"},
	"couchdb":       {pkg: "couchdb", version: "3.3.1"},
	"weed":          {pkg: "seaweedfs", version: "4.18", variable: "TEST_WEED"},
	"conftest":      {pkg: "conftest", version: "0.68.0", variable: "TEST_CONFTEST"},
	"golangci-lint": {pkg: "golangci-lint", version: "2.12.2", variable: "GOLANGCI_LINT"},
	"goreleaser":    {pkg: "goreleaser", version: "2.11.2", variable: "GORELEASER"},
	"age":           {pkg: "age", version: "1.3.1", variable: "TEST_AGE"},
	"jq":            {pkg: "jq", version: "1.8.2"},
	"couchbackup":   {pkg: "@cloudant/couchbackup", version: "2.11.12", npm: true},
}

// Root returns the checkout's folder.
func Root() string { return root }

// root is found from the working folder, since a build with -trimpath does not know where its source is.
var root = func() string {
	folder, _ := filepath.Abs(".") // without it, every path below fails
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			break
		}
	}
	return folder
}()

// Tool returns a program's path, and installs it into .tools the first time.
func Tool(ctx context.Context, name string) (string, error) {
	pinned, known := tools[name]
	if !known {
		return "", fmt.Errorf("%q is not one of the pinned tools", name)
	}
	if own := os.Getenv(pinned.variable); own != "" {
		return exec.LookPath(own)
	}
	if err := pinned.install(ctx); err != nil {
		return "", err
	}
	if pinned.npm {
		return filepath.Join(pinned.folder(), "node_modules", ".bin", name), nil
	}
	return filepath.Join(pinned.folder(), "bin", name), nil
}

func (t tool) folder() string {
	return filepath.Join(Root(), ".tools", filepath.Base(t.pkg)+"-"+t.version)
}

// install fetches the tool, unless it is there already.
func (t tool) install(ctx context.Context) error {
	unlock, err := lockTools()
	if err != nil {
		return err
	}
	defer unlock()

	// The marker tells a finished install from one that was interrupted.
	marker := filepath.Join(t.folder(), ".installed")
	if _, err := os.Stat(marker); err == nil {
		return nil
	}
	installer, err := t.installer(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Installing %s %s into .tools\n", t.pkg, t.version)
	if err := os.RemoveAll(t.folder()); err != nil {
		return err
	}
	if output, err := installer.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot install %s: %w\n%s", t.pkg, err, output)
	}
	return os.WriteFile(marker, nil, 0o600)
}

func (t tool) installer(ctx context.Context) (*exec.Cmd, error) {
	if t.npm {
		return exec.CommandContext(ctx, "npm", "install", "--prefix", t.folder(), t.pkg+"@"+t.version), nil
	}
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(manager); err != nil {
			continue
		}
		return exec.CommandContext(ctx, manager, "create", "--quiet", "--yes",
			"--prefix", t.folder(),
			"--override-channels", "--channel", "conda-forge",
			t.pkg+"="+t.version,
		), nil
	}
	instead := t.variable + " to your own copy"
	if t.variable == "" {
		instead = serverVariable + " to an empty server of your own, as http://admin:password@host:port"
	}
	return nil, fmt.Errorf("%s %s is needed: install micromamba, mamba or conda, "+
		"which will fetch it, or set %s", t.pkg, t.version, instead)
}

// lockTools makes test binaries that run side by side take turns.
func lockTools() (unlock func(), err error) {
	folder := filepath.Join(Root(), ".tools")
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return nil, err
	}
	lock, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	unlock = func() { _ = lock.Close() }
	return unlock, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
}
