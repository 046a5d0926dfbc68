// Command docgen generates docs from templates, examples and the provider's schema.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"terraform-provider-cloudant/internal/testenv"
)

func main() {
	log.SetFlags(0)
	if err := generate(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func generate(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "cloudant-docs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)

	schema, err := readSchema(ctx, folder)
	if err != nil {
		return err
	}
	schemaFile := filepath.Join(folder, "schema.json")
	if err := os.WriteFile(schemaFile, schema, 0o600); err != nil {
		return err
	}

	err = tfplugindocs(ctx, "generate", schemaFile, "--rendered-provider-name", "Cloudant")
	if err != nil {
		return err
	}
	return tfplugindocs(ctx, "validate", schemaFile)
}

// readSchema asks the pinned Terraform for the provider's schema,
// so that tfplugindocs downloads no Terraform of its own.
func readSchema(ctx context.Context, folder string) ([]byte, error) {
	if err := testenv.Isolate(folder); err != nil {
		return nil, err
	}
	cli, err := testenv.NewCLI(ctx, folder)
	if err != nil {
		return nil, err
	}

	workspace := cli.In(filepath.Join(folder, "work"))
	if err := workspace.Write("main.tf", testenv.RequiredProviders); err != nil {
		return nil, err
	}
	if _, err := workspace.Run(ctx, "init"); err != nil {
		return nil, err
	}
	schema, err := workspace.Command(ctx, "providers", "schema", "-json").Output()
	if err != nil {
		return nil, err
	}

	// tfplugindocs looks the provider up by its short name.
	source := []byte(`"` + testenv.Source + `"`)
	return bytes.ReplaceAll(schema, source, []byte(`"cloudant"`)), nil
}

// tfplugindocs runs one of that tool's commands on the project.
func tfplugindocs(ctx context.Context, name, schemaFile string, flags ...string) error {
	arguments := []string{
		"tool", "tfplugindocs", name,
		"--provider-name", "cloudant",
		"--provider-dir", testenv.Root(),
		"--providers-schema", schemaFile,
	}
	command := exec.CommandContext(ctx, "go", append(arguments, flags...)...)
	// A module of its own keeps the tool out of the provider's dependencies.
	command.Dir = filepath.Join(testenv.Root(), "internal", "tools", "tfplugindocs")

	output, err := command.CombinedOutput()
	if err != nil {
		return fmt.Errorf("tfplugindocs %s: %w\n%s", name, err, output)
	}
	return nil
}
