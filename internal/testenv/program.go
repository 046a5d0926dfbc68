package testenv

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
)

// Program is the frame of the demo and the benchmarks. It hands work a server and
// the CLI, and cleans up afterwards, also after Ctrl-C.
func Program(work func(ctx context.Context, server *CouchDB, cli *CLI, folder string) error) {
	log.SetFlags(0)
	if err := runProgram(work); err != nil {
		log.Fatal(err)
	}
}

func runProgram(work func(context.Context, *CouchDB, *CLI, string) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	folder, err := os.MkdirTemp("", "cloudant-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := Isolate(folder); err != nil {
		return err
	}
	log.Print("Building the provider and starting CouchDB")
	cli, err := NewCLI(ctx, folder)
	if err != nil {
		return err
	}
	server, err := StartCouchDB(ctx)
	if err != nil {
		return err
	}
	defer server.Stop()
	err = work(ctx, server, cli, folder)
	if server.command == nil { // the user's own server outlives this program
		err = errors.Join(err, server.Wipe(context.WithoutCancel(ctx)))
	}
	return err
}
