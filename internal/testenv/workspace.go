package testenv

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Source is the provider's address.
const Source = "terraform.local/local/cloudant"

// RequiredProviders starts a configuration.
const RequiredProviders = `terraform {
  required_providers {
    cloudant = { source = "` + Source + `" }
  }
}
`

// CLI is Terraform or OpenTofu, set up to use the provider as it is in the checkout.
type CLI struct {
	Program string
	// Provider is the provider's binary.
	Provider string
	config   string
}

// CLIName returns the tool that TEST_CLI selects.
func CLIName() string { return cmp.Or(os.Getenv("TEST_CLI"), "terraform") }

// IsOpenTofu reports whether that is OpenTofu.
func IsOpenTofu() bool { return CLIName() == "tofu" }

// NewCLI builds the provider into a folder.
func NewCLI(ctx context.Context, folder string) (*CLI, error) {
	program, err := Tool(ctx, CLIName())
	if err != nil {
		return nil, err
	}
	c := &CLI{Program: program, Provider: filepath.Join(folder, "provider"), config: filepath.Join(folder, "cli.tfrc")}
	build := exec.CommandContext(ctx, "go", "build", "-ldflags=-s -w", "-o", c.Provider, ".")
	build.Dir = Root()
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("cannot build the provider: %w\n%s", err, output)
	}
	// The launcher notes the provider's process id, and can cap its memory. Being small, it also spares the CLI from hashing the binary on every command.
	mirror := filepath.Join(folder, "mirror")
	plugins := filepath.Join(mirror, Source, "0.1.0", runtime.GOOS+"_"+runtime.GOARCH)
	launcher := fmt.Sprintf("#!/bin/sh\necho $$ > \"$PROVIDER_PID_FILE\"\n[ -z \"$PROVIDER_MAX_KB\" ] || ulimit -d \"$PROVIDER_MAX_KB\"\nexec %q \"$@\"\n", c.Provider)
	return c, errors.Join(os.MkdirAll(plugins, 0o750),
		os.WriteFile(filepath.Join(plugins, "terraform-provider-cloudant_v0.1.0"), []byte(launcher), 0o700),
		os.WriteFile(c.config, MirrorConfig(mirror), 0o600))
}

// MirrorConfig returns CLI settings that install providers from one folder and from nowhere else.
func MirrorConfig(mirror string) []byte {
	return fmt.Appendf(nil, "provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n", mirror)
}

// Workspace is a folder of configuration, and the environment to run the CLI in.
type Workspace struct {
	*CLI
	Dir string
	Env []string
}

// In returns a workspace in a folder.
func (c *CLI) In(dir string, env ...string) *Workspace { return &Workspace{c, dir, env} }

// Write saves a file.
func (w *Workspace) Write(name, text string) error {
	path := filepath.Join(w.Dir, name)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(text), 0o600))
}

func (w *Workspace) pidFile() string { return filepath.Join(w.Dir, ".provider.pid") }

// Command prepares a command that asks nothing and prints no colour.
func (w *Workspace) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, w.Program, arguments...)
	command.Dir = w.Dir
	command.Env = slices.Concat(os.Environ(), []string{
		"TF_CLI_CONFIG_FILE=" + w.config, "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS_apply=-auto-approve", "TF_CLI_ARGS_destroy=-auto-approve", "TF_CLI_ARGS=-no-color",
		"PROVIDER_PID_FILE=" + w.pidFile(), "XDG_CACHE_HOME=" + filepath.Join(w.Dir, ".cache"),
	}, w.Env)
	return command
}

// Run returns what a command printed. On failure, the error has that too.
func (w *Workspace) Run(ctx context.Context, arguments ...string) (string, error) {
	output, err := w.Command(ctx, arguments...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(arguments, " "), err, output)
	}
	return string(output), err
}

// ProviderID returns the process id of the provider that the workspace started last.
func (w *Workspace) ProviderID() (int, error) {
	text, err := os.ReadFile(w.pidFile())
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(string(text)))
}

// KillProvider is a layer that kills the provider whose request it gets.
func (w *Workspace) KillProvider(http.ResponseWriter, *http.Request, http.Handler) {
	if id, err := w.ProviderID(); err == nil {
		_ = syscall.Kill(id, syscall.SIGKILL) // an earlier request may have ended it
	}
	panic(http.ErrAbortHandler)
}
