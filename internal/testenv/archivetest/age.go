package archivetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// KeyPair is what age-keygen makes.
type KeyPair struct {
	Public string
	// Private is the text of File.
	Private string
	File    string
}

// NewKeyPair runs age-keygen.
func NewKeyPair(t *testing.T) KeyPair {
	t.Helper()
	pair := KeyPair{File: filepath.Join(t.TempDir(), "key.txt")}
	pair.Private = runAge(t, "age-keygen", "")
	pair.Public = strings.TrimSpace(runAge(t, "age-keygen", pair.Private, "-y"))
	expect.NoError(t, os.WriteFile(pair.File, []byte(pair.Private), 0o600))
	return pair
}

// Age runs the age program, and returns its output.
func Age(t *testing.T, input string, options ...string) string {
	t.Helper()
	return runAge(t, "age", input, options...)
}

func runAge(t *testing.T, program, input string, options ...string) string {
	t.Helper()
	path, err := testenv.Tool(t.Context(), "age")
	expect.NoError(t, err)
	command := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(path), program), options...)
	var problems strings.Builder
	command.Stdin = strings.NewReader(input)
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", program, err, &problems)
	}
	return string(output)
}
