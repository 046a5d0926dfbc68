// Package testenv starts the real servers and runs the real CLI, for the tests,
// the demo and the benchmarks. It is not linked into the provider.
package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// tool is a pinned program.
type tool struct {
	pkg, version string
	// variable names the user's own copy.
	variable string
	npm      bool
}

var tools = map[string]tool{
	"terraform":     {pkg: "terraform", version: "1.15.5", variable: "TEST_TERRAFORM"},
	"tofu":          {pkg: "opentofu", version: "1.11.5", variable: "TEST_TOFU"},
	"couchdb":       {pkg: "couchdb", version: "3.3.1"},
	"weed":          {pkg: "seaweedfs", version: "4.18", variable: "TEST_WEED"},
	"conftest":      {pkg: "conftest", version: "0.68.0", variable: "TEST_CONFTEST"},
	"golangci-lint": {pkg: "golangci-lint", version: "2.12.2", variable: "GOLANGCI_LINT"},
	"goreleaser":    {pkg: "goreleaser", version: "2.11.2", variable: "GORELEASER"},
	"couchbackup":   {pkg: "@cloudant/couchbackup", version: "2.11.12", npm: true},
}

// Root returns the checkout's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tool returns a program's path, and installs it into .tools the first time.
func Tool(ctx context.Context, name string) (string, error) {
	t, known := tools[name]
	if !known {
		return "", fmt.Errorf("%q is not one of the pinned tools", name)
	}
	if own := os.Getenv(t.variable); own != "" {
		return exec.LookPath(own)
	}
	prefix := filepath.Join(Root(), ".tools", filepath.Base(t.pkg)+"-"+t.version)
	program := filepath.Join(prefix, "bin", name)
	if t.npm {
		program = filepath.Join(prefix, "node_modules", ".bin", name)
	}
	unlock, err := lockTools()
	if err != nil {
		return "", err
	}
	defer unlock()
	// The marker tells a finished install from one that was interrupted.
	marker := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(marker); err == nil {
		return program, nil
	}
	install, err := t.installer(ctx, prefix)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(os.Stderr, "Installing %s %s into .tools\n", t.pkg, t.version)
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	if output, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot install %s: %w\n%s", t.pkg, err, output)
	}
	return program, os.WriteFile(marker, nil, 0o600)
}

func (t tool) installer(ctx context.Context, prefix string) (*exec.Cmd, error) {
	if t.npm {
		return exec.CommandContext(ctx, "npm", "install", "--prefix", prefix, t.pkg+"@"+t.version), nil
	}
	for _, manager := range []string{"micromamba", "mamba", "conda"} {
		if _, err := exec.LookPath(manager); err == nil {
			return exec.CommandContext(ctx, manager, "create", "--quiet", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", t.pkg+"="+t.version), nil
		}
	}
	instead := "set " + t.variable + " to your own copy"
	if t.variable == "" {
		instead = "set " + serverVariable + " to an empty server of your own, as http://admin:password@host:port"
	}
	return nil, fmt.Errorf("%s %s is needed: install micromamba, mamba or conda, which will fetch it, or %s", t.pkg, t.version, instead)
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
	return func() { _ = lock.Close() }, syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
}

// Isolate removes the caller's own accounts and Terraform settings from this process, so that nothing can reach them.
func Isolate(folder string) error {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc([]string{"CLOUDANT_", "COUCH", "AWS_", "TF_", "IBM_", "VCAP_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	// Unless this names a file that exists, IBM's SDK reads the one in the home folder.
	credentials := filepath.Join(folder, "no-credentials.env")
	return errors.Join(os.WriteFile(credentials, nil, 0o600), os.Setenv("IBM_CREDENTIALS_FILE", credentials), os.Setenv("CHECKPOINT_DISABLE", "1"))
}
