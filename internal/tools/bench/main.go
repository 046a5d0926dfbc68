// Command bench measures the real CLI against a real CouchDB. Its arguments pick
// from requests, series and archive. It reads memory from /proc, so it needs Linux.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

// bench stops at its first error; later steps then do nothing.
type bench struct {
	ctx    context.Context
	server *testenv.CouchDB
	cli    *testenv.CLI
	folder string
	err    error
}

func main() {
	testenv.Program(func(ctx context.Context, server *testenv.CouchDB, cli *testenv.CLI, folder string) error {
		b := &bench{ctx: ctx, server: server, cli: cli, folder: folder}
		parts := map[string]func(){"requests": b.requests, "series": b.series, "archive": b.archives}
		names := os.Args[1:]
		if len(names) == 0 {
			names = []string{"requests", "series", "archive"}
		}
		fmt.Printf("%-58s %9s %9s %9s %9s\n", "", "wall s", "requests", "own CPU s", "own MB")
		for _, name := range names {
			if parts[name] == nil {
				return fmt.Errorf("%q is not one of requests, series and archive", name)
			}
			parts[name]()
		}
		return b.err
	})
}

func (b *bench) check(err error) { b.err = cmp.Or(b.err, err) }

func (b *bench) wipe() { b.check(b.server.Wipe(b.ctx)) }

// workspace returns an initialised workspace that reaches the server at a URL.
func (b *bench) workspace(url string) *testenv.Workspace {
	dir, err := os.MkdirTemp(b.folder, "work-")
	b.check(err)
	w := b.cli.In(dir, b.server.Environment(url)...)
	b.configure(w, "")
	_, err = w.Run(b.ctx, "init")
	b.check(err)
	return w
}

func (b *bench) configure(w *testenv.Workspace, config string) {
	b.check(w.Write("main.tf", testenv.RequiredProviders+config))
}

func (b *bench) report(work string, c cost) {
	if b.err == nil {
		fmt.Printf("%-58s %9.2f %9d %9.2f %9.0f\n", work, c.wall.Seconds(), c.requests, c.cpu.Seconds(), float64(c.peakBytes)/1e6)
	}
}

func (b *bench) reportRatio(what string, a, of time.Duration) {
	if b.err == nil {
		fmt.Printf("  %s: %.2f\n", what, a.Seconds()/of.Seconds())
	}
}
