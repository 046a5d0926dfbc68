// Command which prints the path of a pinned tool, and installs it first if need be.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"terraform-provider-cloudant/internal/testenv"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: which <tool>")
	}
	path, err := testenv.Tool(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
