package testenv

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"syscall"
)

// Work is what a program does with a server, the CLI and a temporary folder.
type Work func(ctx context.Context, server *CouchDB, cli *CLI, folder string) error

// Program is the frame of the demo and the benchmarks. It prepares what work needs, and
// cleans up afterwards, also after Ctrl-C.
func Program(work Work) {
	log.SetFlags(0)
	if err := runProgram(work); err != nil {
		log.Fatal(err)
	}
}

func runProgram(work Work) error {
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
