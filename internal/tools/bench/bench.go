package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

// bench keeps its first error. After that, it measures and reports nothing more.
type bench struct {
	ctx    context.Context
	server *testenv.CouchDB
	cli    *testenv.CLI
	folder string
	// documents is the size of a database that expires.
	documents int
	// store is nil until a part needs it.
	store *testenv.S3

	err error
}

func (b *bench) check(err error) {
	b.err = cmp.Or(b.err, err)
}

// do sends a request that has no body to the single node.
func (b *bench) do(request string) {
	b.check(b.server.Do(b.ctx, request, nil, nil))
}

// startStore reports whether the S3 server is up.
func (b *bench) startStore() bool {
	if b.store == nil && b.err == nil {
		b.store, b.err = testenv.StartS3(b.ctx)
	}
	return b.err == nil
}

func (b *bench) stopStore() {
	if b.store != nil {
		b.store.Stop()
	}
}

func (b *bench) wipe() {
	b.check(b.server.Wipe(b.ctx))
}

// workspace returns an initialised workspace with the given settings.
func (b *bench) workspace(environment []string) *testenv.Workspace {
	dir, err := os.MkdirTemp(b.folder, "work-")
	b.check(err)
	w := b.cli.In(dir, environment...)
	b.configure(w, "")
	b.terraform(w, "init")
	return w
}

func (b *bench) configure(w *testenv.Workspace, config string) {
	if b.err == nil {
		b.err = w.Write("main.tf", testenv.RequiredProviders+config)
	}
}

func printHeadings() {
	fmt.Printf("%-58s %9s %9s %9s %9s\n", "", "wall s", "requests", "own CPU s", "own MB")
}

func (b *bench) printf(format string, arguments ...any) {
	if b.err == nil {
		fmt.Printf(format, arguments...)
	}
}

func (b *bench) report(work string, c cost) {
	b.printf("%-58s %9.2f %9d %9.2f %9.0f\n",
		work, c.wall.Seconds(), len(c.requests), c.cpu.Seconds(), megabytes(c.peakBytes))
}

func megabytes(bytes int64) float64 {
	return float64(bytes) / 1e6
}

func (b *bench) reportRatio(what string, measured, baseline time.Duration) {
	b.printf("  %s: %.2f\n", what, measured.Seconds()/baseline.Seconds())
}
