// Command demo takes the example shop through its life on a throwaway CouchDB.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"terraform-provider-cloudant/internal/testenv"
)

// demo stops at its first error; later steps then do nothing.
type demo struct {
	*testenv.Workspace
	ctx    context.Context
	server *testenv.CouchDB
	err    error
}

func main() {
	testenv.Program(func(ctx context.Context, server *testenv.CouchDB, cli *testenv.CLI, folder string) error {
		d := &demo{Workspace: cli.In(filepath.Join(folder, "shop"), server.Environment(server.URL)...), ctx: ctx, server: server}
		d.err = os.CopyFS(d.Dir, os.DirFS(filepath.Join(testenv.Root(), "examples", "shop")))
		d.tour()
		return d.err
	})
}

func (d *demo) tour() {
	// The demo starts in the past, because nothing expires before the real clock says so.
	d.heading("Apply examples/shop in January 2025")
	d.terraform("", "init")
	d.applyOn("2025-01-15")

	d.heading("Write some orders and an event, and query a view")
	d.request("PUT /orders/ann:1", `{"type":"order","status":"paid","total":30}`)
	d.request("PUT /orders/ann:2", `{"type":"order","status":"paid","total":12}`)
	d.request("PUT /orders/bob:1", `{"type":"order","status":"open","total":99}`)
	d.request("PUT /events_2025_01/first-visit", `{"type":"visit"}`)
	d.request("GET /orders/_partition/ann/_design/reports/_view/totals?group=true", "")

	d.heading("Roll the series one month on")
	d.applyOn("2025-02-15")
	d.heading("Another month on, January is archived and deleted")
	d.applyOn("2025-03-15")

	d.heading("Restore January from its archive")
	d.file("restore.tf", restoreJanuary)
	d.applyOn("2025-03-15")
	d.request("GET /restored_january/first-visit", "")

	for _, mistake := range mistakes {
		d.heading("The rule " + mistake.rule + " refuses a plan")
		d.file("mistake.tf", mistake.config)
		d.refusal(mistake.rule)
	}
	d.file("mistake.tf", "")

	d.heading("Clean up: force_destroy must be applied before data can go")
	d.Env = append(d.Env, "TF_VAR_force_destroy=true")
	d.terraform(`Apply complete.*`, "apply")
	d.terraform(`Destroy complete.*`, "destroy")
}

const restoreJanuary = `
data "cloudant_archives" "january" {
  url      = local.archive_url
  database = "events_2025_01"
}

resource "cloudant_database" "january" {
  name          = "restored_january"
  restore_from  = data.cloudant_archives.january.archives[0].url
  force_destroy = var.force_destroy
}
`

var mistakes = []struct{ rule, config string }{
	{"custom_reduce", `
resource "cloudant_design_document" "slow" {
  database = "orders"
  name     = "slow"
  views = {
    totals = {
      map    = file("totals.js")
      reduce = "function (keys, values) { return sum(values); }"
    }
  }
}`},
	{"per_user_database", `
resource "cloudant_database" "one_user" {
  name = "user-7731"
}`},
	{"database_limit", `
resource "cloudant_database_series" "clicks" {
  prefix = "clicks"
  period = "day"
  ahead  = 500
}`},
}

func (d *demo) heading(text string) {
	if d.err == nil {
		fmt.Printf("\n== %s\n", text)
	}
}

func (d *demo) file(name, text string) { d.err = cmp.Or(d.err, d.Write(name, text)) }

// terraform prints the parts of a command's output that match a pattern.
func (d *demo) terraform(shown string, arguments ...string) {
	if d.err != nil {
		return
	}
	var output string
	output, d.err = d.Run(d.ctx, arguments...)
	for _, part := range regexp.MustCompile(cmp.Or(shown, `\A\z`)).FindAllString(output, -1) {
		fmt.Println(part)
	}
}

func (d *demo) applyOn(date string) {
	d.Env = append(d.Env, "TF_VAR_now="+date+"T12:00:00Z")
	d.terraform(`cloudant_\S+ (Creation|Modifications) complete|Apply complete.*`, "apply")
	d.request("GET /_all_dbs", "")
}

func (d *demo) request(request, body string) {
	if d.err != nil {
		return
	}
	var reply json.RawMessage
	d.err = d.server.Do(d.ctx, request, []byte(body), &reply)
	fmt.Printf("%s\n  %s\n", request, strings.Join(strings.Fields(string(reply)), ""))
}

func (d *demo) refusal(rule string) {
	if d.err != nil {
		return
	}
	output, err := d.Run(d.ctx, "plan")
	at := strings.Index(output, "Error:")
	if err == nil || at < 0 || !strings.Contains(output, "["+rule+"]") {
		d.err = fmt.Errorf("the plan was not refused by %s:\n%s", rule, output)
		return
	}
	fmt.Print(output[at:])
}
