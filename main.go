// Command terraform-provider-cloudant is the plugin that Terraform and OpenTofu start.
package main

import (
	"cmp"
	"flag"
	"log"
	"os"
	"time"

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
		// Each of its parts still formats its fields unless it is turned off by name.
		for _, part := range []string{"TF_LOG_SDK", "TF_LOG_SDK_FRAMEWORK", "TF_LOG_SDK_PROTO"} {
			_ = os.Setenv(part, cmp.Or(os.Getenv(part), "off")) // without it, the provider is only slower
		}
	}

	// A date must read alike on every machine.
	time.Local = time.UTC

	journal := &ownership.Journal{}
	serve := func() tfprotov6.ProviderServer { return provider.NewServer(version, journal) }
	err := tf6server.Serve("terraform.local/local/cloudant", serve, options...)
	journal.Close()
	if err != nil {
		log.Fatal(err)
	}
}
