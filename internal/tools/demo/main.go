// Command demo takes the example shop through its life on a throwaway CouchDB.
package main

import (
	"context"
	"os"
	"path/filepath"

	"terraform-provider-cloudant/internal/testenv"
)

func main() {
	testenv.Program(run)
}

func run(ctx context.Context, server *testenv.CouchDB, cli *testenv.CLI, folder string) error {
	workspace := cli.In(filepath.Join(folder, "shop"), server.Environment(server.URL)...)
	example := os.DirFS(filepath.Join(testenv.Root(), "examples", "shop"))
	if err := os.CopyFS(workspace.Dir, example); err != nil {
		return err
	}

	d := &demo{
		ctx:       ctx,
		workspace: workspace,
		server:    server,
	}
	d.tour()
	return d.err
}
