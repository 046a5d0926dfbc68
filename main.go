// Command terraform-provider-cloudant is the plugin that Terraform and OpenTofu start.
package main

import (
	"flag"
	"log"
	"os"
	"runtime/debug"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider"
)

// version is set when a release is built.
var version = "dev"

func main() {
	attach := flag.Bool("debug", false, "wait for Terraform to attach, so that a debugger can be used")
	flag.Parse()
	var options []tf6server.ServeOpt
	if *attach {
		options = append(options, tf6server.WithManagedDebug())
	} else if os.Getenv("TF_LOG")+os.Getenv("TF_LOG_PROVIDER")+os.Getenv("TF_LOG_SDK") == "" {
		// The SDK would write a trace of every call, for Terraform to parse and throw away.
		_ = os.Setenv("TF_LOG_SDK", "off") // without it, the provider is only slower
	}
	// The heap is small and short-lived, so collecting less often is faster. The limit keeps that from costing memory.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(48 << 20)
	journal := &ownership.Journal{}
	err := tf6server.Serve("terraform.local/local/cloudant", func() tfprotov6.ProviderServer { return provider.NewServer(version, journal) }, options...)
	journal.Close()
	if err != nil {
		log.Fatal(err)
	}
}
