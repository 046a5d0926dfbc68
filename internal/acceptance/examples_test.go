package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var examples = filepath.Join(testenv.Root(), "examples")

func (e *estate) copyExample(name, into string) {
	e.T.Helper()
	example := os.DirFS(filepath.Join(examples, name))
	check(e.T, os.CopyFS(filepath.Join(e.Dir, into), example))
}

func TestRegistryExamplesValidate(t *testing.T) {
	t.Parallel()
	folders := []string{filepath.Join(examples, "provider")}
	kinds := []string{"resources", "data-sources", "functions", "actions", "list-resources"}
	for _, kind := range kinds {
		found, err := filepath.Glob(filepath.Join(examples, kind, "*"))
		check(t, err)
		folders = append(folders, found...)
	}
	for _, folder := range folders {
		name, err := filepath.Rel(examples, folder)
		check(t, err)
		t.Run(name, func(t *testing.T) { validateExample(t, name) })
	}
}

func validateExample(t *testing.T, name string) {
	t.Helper()
	isList := strings.HasPrefix(name, "list-resources")
	if isList || strings.HasPrefix(name, "actions") {
		needsTerraform(t)
	}
	e := offline(t)
	e.copyExample(name, ".")

	// One resource cannot be imported twice, so the two forms take turns.
	byIdentity := filepath.Join(e.Dir, "import-by-identity.tf")
	byID := filepath.Join(e.Dir, "import-by-string-id.tf")
	setAside := byIdentity + ".later"
	withoutImport := []string{"resources/cloudant_backup", "resources/cloudant_drill", "resources/cloudant_migration"}
	hasImports := strings.HasPrefix(name, "resources") && !slices.Contains(withoutImport, name)
	if hasImports {
		check(t, os.Rename(byIdentity, setAside))
	}

	if name == "provider" {
		e.ok("init")
	} else {
		e.config(`provider "cloudant" {}`)
	}
	if isList {
		e.ok("validate", "-query").Lacks("Warning")
	}
	e.ok("validate").Lacks("Warning")

	if hasImports && !testenv.IsOpenTofu() {
		check(t, os.Rename(setAside, byID))
		e.ok("validate")
	}
}

func TestExamplesAreFormatted(t *testing.T) {
	offline(t).ok("fmt", "-check", "-recursive", examples)
}

// IBM's provider is out of reach, so a resource with the same outputs stands in for the instance.
func TestIBMInstanceExamplePlans(t *testing.T) {
	e := offline(t)
	e.file("example.tf", e.example("ibm-instance/main.tf"))
	e.config(
		`resource "terraform_data" "key" { input = { url = "https://127.0.0.1:1", apikey = "key" } }`,
		`locals { credentials = terraform_data.key.output }`,
	)
	e.ok("plan").Has("2 to add")
}
