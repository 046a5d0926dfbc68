// Command bench measures the real CLI against real servers. Its arguments pick from
// the names in parts; with none, it runs them all.
// It reads memory from /proc, so it needs Linux.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/testenv"
)

// part is a group of measurements that can be run by itself.
type part struct {
	name string
	run  func(*bench)
}

var parts = []part{
	{name: "distance", run: (*bench).distance},
	{name: "limits", run: (*bench).limits},
	{name: "cutover", run: (*bench).distantCutover},
	{name: "requests", run: (*bench).requests},
	{name: "designs", run: (*bench).designs},
	{name: "names", run: (*bench).names},
	{name: "series", run: (*bench).series},
	{name: "archive", run: (*bench).archive},
	{name: "attachments", run: (*bench).attachments},
	{name: "backup", run: (*bench).backup},
	{name: "account", run: (*bench).account},
	{name: "encryption", run: (*bench).encryption},
	{name: "cluster-account", run: (*bench).accountOnCluster},
	{name: "cluster", run: (*bench).cluster},
	{name: "cluster-plan", run: (*bench).idleYear},
	{name: "cluster-designs", run: (*bench).designsOnCluster},
	{name: "migration", run: (*bench).migration},
	{name: "reshape", run: (*bench).reshape},
	{name: "reshape-limits", run: (*bench).splitUnderLimits},
	{name: "audit", run: (*bench).audit},
	{name: "archive-million", run: (*bench).archiveMillion},
	{name: "migration-million", run: (*bench).migrationMillion},
	{name: "reshape-million", run: (*bench).reshapeMillion},
}

func main() {
	log.SetFlags(0)
	documents := flag.Int("documents", 100_000, "how many documents a part uses that has no number of its own")
	flag.Parse()
	chosen, err := choose(flag.Args())
	if err != nil {
		log.Fatal(err)
	}

	testenv.Program(func(ctx context.Context, server *testenv.CouchDB, cli *testenv.CLI, folder string) error {
		b := &bench{
			ctx:       ctx,
			server:    server,
			cli:       cli,
			folder:    folder,
			documents: *documents,
		}
		defer b.stopStore()
		printHeadings()
		for _, part := range chosen {
			part.run(b)
			if b.err != nil {
				return fmt.Errorf("%s: %w", part.name, b.err)
			}
		}
		return nil
	})
}

// choose returns the named parts, or all of them if none is named.
func choose(names []string) ([]part, error) {
	if len(names) == 0 {
		return parts, nil
	}
	var known []string
	for _, part := range parts {
		known = append(known, part.name)
	}
	var chosen []part
	for _, name := range names {
		index := slices.Index(known, name)
		if index < 0 {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, parts[index])
	}
	return chosen, nil
}
