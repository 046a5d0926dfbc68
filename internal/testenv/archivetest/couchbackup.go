package archivetest

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/expect"
)

// Couchbackup runs couchbackup or couchrestore on a database, and returns its output.
func Couchbackup(account *testenv.Account, program, database string, input io.Reader, options ...string) string {
	account.T.Helper()
	path, err := testenv.Tool(account.T.Context(), "couchbackup")
	expect.NoError(account.T, err)
	options = append(options, "--db", database, "--url", account.Server.LoginURL())
	command := exec.CommandContext(account.T.Context(), filepath.Join(filepath.Dir(path), program), options...)
	var problems bytes.Buffer
	command.Stdin = input
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		account.T.Fatalf("%s: %v\n%s", program, err, &problems)
	}
	return string(output)
}
