//go:build slow

package acceptance

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func shell(t *testing.T, dir, line string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-ec", line)
	command.Dir = dir
	command.Env = append(os.Environ(), "ROOT="+testenv.Root())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

// installedBy returns an estate whose only provider is the one that a script puts in the folder mirror.
func installedBy(t *testing.T, script string) *estate {
	t.Helper()
	e := newEstate(t)
	folder := t.TempDir()
	shell(t, folder, script)
	settings := filepath.Join(folder, "cli.tfrc")
	check(t, os.WriteFile(settings, testenv.MirrorConfig(filepath.Join(folder, "mirror")), 0o600))
	return e.setenv("TF_CLI_CONFIG_FILE="+settings, "TF_DISABLE_PLUGIN_TLS=")
}

const fromZip = `mkdir -p mirror/` + testenv.Source + ` && cp "$ROOT"/dist/*.zip mirror/` + testenv.Source

func TestReleaseAppliesTheShop(t *testing.T) {
	for name, script := range map[string]string{
		"zip":   fromZip,
		"clone": `git clone -q "file://$ROOT" clone && make -C clone install PLUGINS="$PWD/mirror"`,
	} {
		t.Run(name, func(t *testing.T) {
			e := installedBy(t, script)
			e.copyExample("shop", ".")
			e.ok("init").Has("v" + testenv.Version)
			e.converge().Has("3 added")
		})
	}
}

func TestReleaseModuleFromGit(t *testing.T) {
	e := installedBy(t, fromZip)
	e.config(fmt.Sprintf(`module "store" {
  source = "git::file://%s//examples/modules/multi-tenant-store"
  name   = "notes"
}`, testenv.Root())).converge()
	equal(t, e.Databases(), []string{"notes"})
}

func TestReleaseChecksums(t *testing.T) {
	const stem = "terraform-provider-cloudant_" + testenv.Version + "_"
	read := func(suffix string) []byte {
		content, err := os.ReadFile(filepath.Join(testenv.Root(), "dist", stem+suffix))
		check(t, err)
		return content
	}
	for _, suffix := range []string{runtime.GOOS + "_" + runtime.GOARCH + ".zip", "manifest.json"} {
		printed{T: t, Text: string(read("SHA256SUMS"))}.Has(fmt.Sprintf("%x %s", sha256.Sum256(read(suffix)), stem+suffix))
	}
}
