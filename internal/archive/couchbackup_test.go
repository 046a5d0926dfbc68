//go:build slow

package archive_test

import (
	"bytes"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/removal"
	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func (s site) couchbackup(program, database string, input io.Reader, options ...string) string {
	s.T.Helper()
	path, err := testenv.Tool(s.T.Context(), "couchbackup")
	check(s.T, err)
	options = append(options, "--db", database, "--url", s.Server.LoginURL())
	command := exec.CommandContext(s.T.Context(), filepath.Join(filepath.Dir(path), program), options...)
	var problems bytes.Buffer
	command.Stdin = input
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		s.T.Fatalf("%s: %v\n%s", program, err, &problems)
	}
	return string(output)
}

// expire archives a database as a series does, behind a fence.
func (s site) expire(database string) {
	s.T.Helper()
	client := archivetest.NewClient(s.Account, cloudant.Settings{})
	remover := removal.Remover{Client: client, Account: ownership.NewAccount(client)}
	seen, err := remover.Account.Sight(s.T.Context(), nil, []string{database})
	check(s.T, err)
	target := removal.Target{Name: database, Seen: seen}
	_, err = remover.ArchiveAndDelete(s.T.Context(), target, s.ArchiverAt(s.URL(), client), archive.Expiry)
	check(s.T, err)
}

func TestCouchrestoreReadsOurArchives(t *testing.T) {
	for name, options := range map[string][]string{"plain": nil, "attachments": {"--attachments"}} {
		t.Run(name, func(t *testing.T) {
			s := onOneNode(t)
			s.WithData("orders")
			s.Do("PUT /orders/_design/reports", `{"views":{"totals":{"map":"function (doc) { emit(doc.type, 1); }"}}}`)
			if options != nil {
				archivetest.Plant(s.Account, "orders")
			}
			before := s.everything("orders")
			s.expire("orders")
			s.Do("PUT /copy")
			file := strings.NewReader(s.Unzipped(s.Archives()[0]))
			// One request at a time keeps the validator, which is last in the file, from overtaking the data.
			s.couchbackup("couchrestore", "copy", file, append(options, "--parallelism", "1")...)
			equal(t, s.everything("copy"), before)
		})
	}
}

func TestWeRestoreCouchbackupFiles(t *testing.T) {
	s := onOneNode(t)
	s.WithData("orders")
	archivetest.Plant(s.Account, "orders")
	s.mustRestore(s.export("backup.txt", s.couchbackup("couchbackup", "orders", nil, "--attachments")), "copy")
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

	v.couchbackup("couchrestore", "copy", strings.NewReader(v.Unzipped(links[0].At.Path[1:])))
	equal(t, v.everything("copy"), before)
}
