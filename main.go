// Command terraform-provider-cloudant is the plugin that Terraform and OpenTofu start.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider"
)

// version is set when a release is built.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for Terraform to attach, so that a debugger can be used")
	flag.Parse()
	journal := &ownership.Journal{}
	err := providerserver.Serve(context.Background(), provider.New(version, journal),
		providerserver.ServeOpts{Address: "terraform.local/local/cloudant", Debug: *debug})
	journal.Close()
	if err != nil {
		log.Fatal(err)
	}
}
