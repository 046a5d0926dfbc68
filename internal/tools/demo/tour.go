package main

// tour is the demo's script.
func (d *demo) tour() {
	// The demo starts in the past, because nothing expires before the real clock says so.
	d.heading("Apply examples/shop in January 2025")
	d.terraform("init")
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
	d.write("restore.tf", restoreJanuary)
	d.applyOn("2025-03-15")
	d.request("GET /restored_january/first-visit", "")

	for _, mistake := range mistakes {
		d.heading("The rule " + mistake.rule + " refuses a plan")
		d.write("mistake.tf", mistake.config)
		d.showRefusal(mistake.rule)
	}
	d.write("mistake.tf", "")

	d.cureDatabasePerUser()
	d.cureDocuments()

	d.heading("Clean up: force_destroy must be applied before data can go")
	d.setVariable("force_destroy", "true")
	d.show("apply", `Apply complete.*`)
	d.show("destroy", `Destroy complete.*`)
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

// mistakes are configurations, each of which one rule refuses.
var mistakes = []struct {
	rule   string
	config string
}{
	{
		rule: "custom_reduce",
		config: `
resource "cloudant_design_document" "slow" {
  database = "orders"
  name     = "slow"
  views = {
    totals = {
      map    = file("totals.js")
      reduce = "function (keys, values) { return sum(values); }"
    }
  }
}`,
	},
	{
		rule: "per_user_database",
		config: `
resource "cloudant_database" "tenants" {
  count = 10
  name  = "orders_${uuidv5("dns", "tenant${count.index}.example")}"
}`,
	},
	{
		rule: "database_limit",
		config: `
resource "cloudant_database_series" "clicks" {
  prefix    = "clicks"
  period    = "day"
  retain    = 730
  on_expiry = "delete"
}`,
	},
}
