package testenv

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
)

// Workspace is a folder of configuration, and the environment to run the CLI in.
type Workspace struct {
	*CLI
	Dir string
	Env []string
}

// In returns a workspace in a folder.
func (c *CLI) In(dir string, env ...string) *Workspace {
	return &Workspace{CLI: c, Dir: dir, Env: env}
}

// Write saves a file.
func (w *Workspace) Write(name, text string) error {
	path := filepath.Join(w.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Command prepares a command that asks nothing and prints no colour.
func (w *Workspace) Command(ctx context.Context, arguments ...string) *exec.Cmd {
	settings := []string{
		"TF_CLI_CONFIG_FILE=" + w.config,
		"TF_IN_AUTOMATION=1",
		"TF_INPUT=0",
		"TF_CLI_ARGS=-no-color",
		"TF_CLI_ARGS_apply=-auto-approve",
		"TF_CLI_ARGS_destroy=-auto-approve",
		"PROVIDER_PID_FILE=" + w.pidFile(),
		"XDG_CACHE_HOME=" + w.cache(),
		"GORACE=" + w.raceOptions(),
	}
	command := exec.CommandContext(ctx, w.Program, arguments...)
	command.Dir = w.Dir
	command.Env = slices.Concat(os.Environ(), settings, w.Env)
	return command
}

// Run returns what a command printed. On failure, the error has that too.
// Once a provider has met a data race in the workspace, every command fails with the report.
func (w *Workspace) Run(ctx context.Context, arguments ...string) (string, error) {
	output, err := w.Command(ctx, arguments...).CombinedOutput()
	if races := w.races(); races != "" {
		output = append(output, races...)
		err = errors.Join(err, errRace)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", strings.Join(arguments, " "), err, output)
	}
	return string(output), err
}

func (w *Workspace) cache() string {
	return filepath.Join(w.Dir, ".cache")
}

// ClearCache removes what the provider keeps on local disk, as a move to another machine would.
func (w *Workspace) ClearCache() error {
	return os.RemoveAll(w.cache())
}

func (w *Workspace) pidFile() string {
	return filepath.Join(w.Dir, ".provider.pid")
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
