//go:build couchbackup

package acceptance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestCouchrestoreTakesAFullBackupAndRefusesAnIncremental(t *testing.T) {
	v := newVault(t)
	before := v.everything("orders")
	links := v.chain()
	v.Do("PUT /copy")
	path, err := testenv.Tool(t.Context(), "couchbackup")
	check(t, err)

	for _, options := range [][]string{nil, {"--attachments"}} {
		options = append(options, "--db", "copy", "--url", v.Server.LoginURL())
		command := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(path), "couchrestore"), options...)
		command.Stdin = strings.NewReader(v.unzipped(links[1].At.Path[1:]))
		if output, err := command.CombinedOutput(); err == nil {
			t.Fatalf("couchrestore took an incremental:\n%s", output)
		}
		equal(t, v.everything("copy"), []string{})
	}

	v.couchbackup("couchrestore", "copy", strings.NewReader(v.unzipped(links[0].At.Path[1:])))
	equal(t, v.everything("copy"), before)
}
