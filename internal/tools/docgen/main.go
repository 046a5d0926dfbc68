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
	"slices"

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
	schema := filepath.Join(folder, "schema.json")
	if err := saveSchema(ctx, folder, schema); err != nil {
		return err
	}
	for _, arguments := range [][]string{{"generate", "--rendered-provider-name", "Cloudant"}, {"validate"}} {
		// Its own module keeps tfplugindocs out of the provider's dependencies.
		command := exec.CommandContext(ctx, "go", slices.Concat([]string{"tool", "tfplugindocs"}, arguments,
			[]string{"--provider-name", "cloudant", "--provider-dir", testenv.Root(), "--providers-schema", schema})...)
		command.Dir = filepath.Join(testenv.Root(), "internal", "tools", "tfplugindocs")
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("tfplugindocs %s: %w\n%s", arguments[0], err, output)
		}
	}
	return nil
}

// saveSchema asks the pinned Terraform, so that tfplugindocs downloads none of its own.
func saveSchema(ctx context.Context, folder, path string) error {
	if err := testenv.Isolate(folder); err != nil {
		return err
	}
	cli, err := testenv.NewCLI(ctx, folder)
	if err != nil {
		return err
	}
	w := cli.In(filepath.Join(folder, "work"))
	if err := w.Write("main.tf", testenv.RequiredProviders); err != nil {
		return err
	}
	if _, err := w.Run(ctx, "init"); err != nil {
		return err
	}
	schema, err := w.Command(ctx, "providers", "schema", "-json").Output()
	if err != nil {
		return err
	}
	return os.WriteFile(path, bytes.ReplaceAll(schema, []byte(`"`+testenv.Source+`"`), []byte(`"cloudant"`)), 0o600)
}
