package ownership

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-plugin-log/tflog"
)

// Terraform tells a provider nothing of a resource that it forgets. So a fence is
// noted on local disk, and a later run can warn of one that a kill left standing.

func fenceNotePrefix(account string) string { return notePath("fenced", []string{account}) }

func fenceNotePath(account, database string) string {
	prefix := fenceNotePrefix(account)
	if prefix == "" {
		return ""
	}
	return fmt.Sprintf("%s-%.16x", prefix, sha256.Sum256([]byte(database)))
}

// NoteFence notes that a database is about to be fenced. A read-only disk must not stop that.
func NoteFence(ctx context.Context, account, database string) {
	if err := writeNote(fenceNotePath(account, database), []byte(database)); err != nil {
		tflog.Warn(ctx, "If this run is killed, the next may not warn of its fence: "+err.Error())
	}
}

// ForgetFence removes the note of a fence that is gone.
func ForgetFence(account, database string) {
	_ = os.Remove(fenceNotePath(account, database)) // there may be none
}

// NotedFences returns the databases of an account that runs in this directory have left fenced.
func NotedFences(account string) []string {
	folder, prefix := filepath.Split(fenceNotePrefix(account))
	files, _ := os.ReadDir(folder) // without the folder there are no notes
	var databases []string
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), prefix) {
			continue
		}
		if name, err := os.ReadFile(filepath.Join(folder, file.Name())); err == nil { //nolint:gosec // the folder is the provider's own
			databases = append(databases, string(name))
		}
	}
	return databases
}

// IsFenceNoted reports whether NotedFences has a database.
func IsFenceNoted(account, database string) bool {
	_, err := os.Stat(fenceNotePath(account, database))
	return err == nil
}
