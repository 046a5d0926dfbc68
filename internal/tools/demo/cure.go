package main

import "fmt"

// cureDatabasePerUser goes from an audit's finding to a clean audit.
func (d *demo) cureDatabasePerUser() {
	d.heading("An audit finds databases that were made for each user")
	for _, name := range []string{"userdb-1001", "userdb-1002"} {
		d.request("PUT /"+name, "")
		d.request("PUT /"+name+"/settings", `{"theme":"dark"}`)
	}
	d.audit(2)

	d.write("merge.tf", mergeUsers)
	for _, phase := range []string{"copy", "cutover", "retire"} {
		d.heading("Merge them into one partitioned database: " + phase)
		d.setVariable("phase", phase)
		d.show("apply", `Warning: A (migration|cutover) .*|  userdb.* -> .*|Apply complete.*`)
	}
	d.request("GET /profiles/_partition/1001/_all_docs", "")

	d.heading("The audit is clean")
	d.audit(0)
}

// audit prints the account's findings, and fails unless there are so many.
func (d *demo) audit(expected int) {
	d.write("audit.tf", audit)
	d.terraform("apply")
	report := d.terraform("output", "-raw", "findings")
	d.write("audit.tf", "")
	if d.err != nil {
		return
	}
	fmt.Print(report)
	var found int
	if _, err := fmt.Sscan(report, &found); err != nil || found != expected {
		d.err = fmt.Errorf("the audit should have %d findings", expected)
	}
}

const audit = `
data "cloudant_audit" "account" {}

output "findings" {
  value = join("", concat(
    ["${length(data.cloudant_audit.account.findings)} findings\n"],
    [for finding in data.cloudant_audit.account.findings : "  [${finding.rule}] ${finding.database} ${join(", ", finding.ids)}\n"],
  ))
}
`

const mergeUsers = `
variable "phase" {}

data "cloudant_databases" "per_user" {
  prefix = "userdb-"
}

resource "cloudant_database" "profiles" {
  name          = "profiles"
  partitioned   = true
  force_destroy = var.force_destroy
}

resource "cloudant_migration" "users" {
  name        = "merge-users"
  sources     = data.cloudant_databases.per_user.names
  targets     = [cloudant_database.profiles.name]
  place       = "function (doc, source) { return { id: source.slice(7) + ':' + doc._id }; }"
  phase       = var.phase
  archive_url = local.archive_url
}
`
