//go:build couchbackup

package acceptance

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func (e *estate) couchbackup(program, database string, input io.Reader, options ...string) string {
	e.T.Helper()
	path, err := testenv.Tool(e.T.Context(), "couchbackup")
	check(e.T, err)
	options = append(options, "--db", database, "--url", e.Server.LoginURL())
	command := exec.CommandContext(e.T.Context(), filepath.Join(filepath.Dir(path), program), options...)
	var problems bytes.Buffer
	command.Stdin = input
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		e.T.Fatalf("%s: %v\n%s", program, err, &problems)
	}
	return string(output)
}

func TestCouchrestoreReadsOurArchives(t *testing.T) {
	for name, options := range map[string][]string{"plain": nil, "attachments": {"--attachments"}} {
		t.Run(name, func(t *testing.T) {
			a := newArchiving(t, seriesViews)
			if options != nil {
				a.plant(expiring)
			}
			before := a.everything(expiring)
			a.converge()
			a.Do("PUT /copy")
			// One request at a time keeps the validator, which is last in the file, from overtaking the data.
			a.couchbackup(
				"couchrestore",
				"copy",
				strings.NewReader(a.unzipped(a.archives()[0])),
				append(options, "--parallelism", "1")...)
			equal(t, a.everything("copy"), before)
		})
	}
}

func TestWeRestoreCouchbackupFiles(t *testing.T) {
	e := newEstate(t)
	e.WithData("orders")
	e.plant("orders")
	e.file("backup.txt", e.couchbackup("couchbackup", "orders", nil, "--attachments"))
	e.config(restored("copy", "file://"+filepath.Join(e.Dir, "backup.txt"))).converge()
	equal(t, e.everything("copy"), e.everything("orders"))
}
