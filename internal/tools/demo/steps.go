package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-cloudant/internal/testenv"
)

// demo takes steps and prints them. It keeps its first error, and later steps then do nothing.
type demo struct {
	ctx       context.Context
	workspace *testenv.Workspace
	server    *testenv.CouchDB
	err       error
}

func (d *demo) heading(text string) {
	if d.err != nil {
		return
	}
	fmt.Printf("\n== %s\n", text)
}

// write saves a file of the configuration.
func (d *demo) write(name, text string) {
	if d.err != nil {
		return
	}
	d.err = d.workspace.Write(name, text)
}

// setVariable sets an input variable for all later commands.
func (d *demo) setVariable(name, value string) {
	d.workspace.Env = append(d.workspace.Env, "TF_VAR_"+name+"="+value)
}

// terraform runs a command and returns its output.
func (d *demo) terraform(arguments ...string) string {
	if d.err != nil {
		return ""
	}
	output, err := d.workspace.Run(d.ctx, arguments...)
	d.err = err
	return output
}

// show runs a command, and prints the parts of its output that match a pattern.
func (d *demo) show(command, pattern string) {
	output := d.terraform(command)
	for _, part := range regexp.MustCompile(pattern).FindAllString(output, -1) {
		fmt.Println(part)
	}
}

// applyOn applies as if on a date, and prints the databases that result.
func (d *demo) applyOn(date string) {
	d.setVariable("now", date+"T12:00:00Z")
	d.show("apply", `cloudant_\S+ (Creation|Modifications) complete|Apply complete.*`)
	d.request("GET /_all_dbs", "")
}

// request goes straight to the server, and prints the reply on one line.
func (d *demo) request(request, body string) {
	if d.err != nil {
		return
	}
	var reply json.RawMessage
	d.err = d.server.Do(d.ctx, request, []byte(body), &reply)
	oneLine := strings.Join(strings.Fields(string(reply)), "")
	fmt.Printf("%s\n  %s\n", request, oneLine)
}

// showRefusal prints the error of a plan that a rule must refuse.
func (d *demo) showRefusal(rule string) {
	if d.err != nil {
		return
	}
	output, err := d.workspace.Run(d.ctx, "plan")
	start := strings.Index(output, "Error:")
	if err == nil || start < 0 || !strings.Contains(output, "["+rule+"]") {
		d.err = fmt.Errorf("the plan was not refused by %s:\n%s", rule, output)
		return
	}
	fmt.Print(output[start:])
}
