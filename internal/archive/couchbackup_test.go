//go:build slow

package archive_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func TestWeRestoreCouchbackupFiles(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	archivetest.Plant(s.Account, "orders")
	s.mustRestore(s.export("backup.txt", archivetest.Couchbackup(s.Account, "couchbackup", "orders", nil, "--attachments")), "copy")
	equal(t, s.everything("copy"), s.everything("orders"))
}

func TestCouchrestoreTakesAFullBackupAndRefusesAnIncremental(t *testing.T) {
	v := newVault(t)
	before := v.everything("orders")
	links := v.Chain()
	v.Do("PUT /copy")
	path, err := testenv.Tool(t.Context(), "couchbackup")
	check(t, err)

	for _, options := range [][]string{nil, {"--attachments"}} {
		options = append(options, "--db", "copy", "--url", v.Server.LoginURL())
		command := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(path), "couchrestore"), options...)
		command.Stdin = strings.NewReader(v.Unzipped(links[1].At.Path[1:]))
		if output, err := command.CombinedOutput(); err == nil {
			t.Fatalf("couchrestore took an incremental:\n%s", output)
		}
		equal(t, v.everything("copy"), []string{})
	}

	archivetest.Couchbackup(v.Account, "couchrestore", "copy", strings.NewReader(v.Unzipped(links[0].At.Path[1:])))
	equal(t, v.everything("copy"), before)
}
