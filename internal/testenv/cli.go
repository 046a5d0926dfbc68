package testenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
)

// Source is the provider's address.
const Source = "terraform.local/local/cloudant"

// Version is the checkout's, as the makefile has it.
const Version = "0.3.0"

// RequiredProviders starts a configuration.
const RequiredProviders = `terraform {
  required_providers {
    cloudant = { source = "` + Source + `" }
  }
}
`

// launcher takes the provider's binary. It notes the provider's process id, and can cap its
// memory. Being small, it also spares the CLI from hashing the binary on every command.
const launcher = `#!/bin/sh
echo $$ > "$PROVIDER_PID_FILE"
[ -z "$PROVIDER_MAX_KB" ] || ulimit -d "$PROVIDER_MAX_KB"
exec %q "$@"
`

// mirrorSettings takes the mirror's folder.
const mirrorSettings = `provider_installation {
  filesystem_mirror {
    path = %q
  }
}
`

// CLI is Terraform or OpenTofu, set up to use one build of the provider.
type CLI struct {
	Program string
	// Provider is the provider's binary.
	Provider string

	config string
}

// CLIName returns the tool that TEST_CLI selects.
func CLIName() string {
	return cmp.Or(os.Getenv("TEST_CLI"), "terraform")
}

// IsOpenTofu reports whether that is OpenTofu.
func IsOpenTofu() bool {
	return CLIName() == "tofu"
}

// NewCLI builds the provider, as it is in the checkout, into a folder.
func NewCLI(ctx context.Context, folder string) (*CLI, error) {
	return newCLI(ctx, Root(), folder, Version)
}

func newCLI(ctx context.Context, source, folder, version string, buildFlags ...string) (*CLI, error) {
	program, err := Tool(ctx, CLIName())
	if err != nil {
		return nil, err
	}
	cli := &CLI{
		Program:  program,
		Provider: filepath.Join(folder, "provider"),
		config:   filepath.Join(folder, "cli.tfrc"),
	}
	if err := cli.build(ctx, source, buildFlags); err != nil {
		return nil, err
	}
	return cli, cli.publish(filepath.Join(folder, "mirror"), version)
}

func (c *CLI) build(ctx context.Context, source string, flags []string) error {
	arguments := slices.Concat([]string{"build", "-ldflags=-s -w", "-o", c.Provider}, flags, []string{"."})
	build := exec.CommandContext(ctx, "go", arguments...)
	build.Dir = source
	if len(flags) == 0 {
		// A release has no cgo. Building alike lets the two share their compiled packages.
		build.Env = append(os.Environ(), "CGO_ENABLED=0")
	}
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the provider: %w\n%s", err, output)
	}
	return nil
}

// publish puts the provider's launcher into a mirror, and points the CLI's settings at that.
func (c *CLI) publish(mirror, version string) error {
	plugins := filepath.Join(mirror, Source, version, runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(plugins, 0o750); err != nil {
		return err
	}
	plugin := filepath.Join(plugins, "terraform-provider-cloudant_v"+version)
	if err := os.WriteFile(plugin, fmt.Appendf(nil, launcher, c.Provider), 0o700); err != nil {
		return err
	}
	return os.WriteFile(c.config, MirrorConfig(mirror), 0o600)
}

// MirrorConfig returns CLI settings that install providers from one folder and nowhere else.
func MirrorConfig(mirror string) []byte {
	return fmt.Appendf(nil, mirrorSettings, mirror)
}
