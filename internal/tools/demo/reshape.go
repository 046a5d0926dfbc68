package main

import "terraform-provider-cloudant/internal/testenv"

// cureDocuments takes IBM's example, a customer whose orders grow in an array, from findings to a clean audit.
func (d *demo) cureDocuments() {
	d.heading("An audit finds a growing array, an attachment and a conflict")
	d.request("PUT /customers", "")
	d.request("POST /customers/_bulk_docs", testenv.Customers)
	d.audit(3)

	d.write("split.tf", splitOrders)
	for _, phase := range []string{"copy", "cutover", "retire"} {
		d.heading("Give each order a document, move the file out, and merge the conflict: " + phase)
		d.setVariable("split_phase", phase)
		d.show("apply", `Warning: A (migration|cutover) .*|  customers .* -> .*|Apply complete.*`)
	}
	d.request("GET /sales/_partition/cy/_all_docs", "")
	d.request("GET /sales/bob:customer", "")

	d.heading("The audit is clean")
	d.audit(0)
}

const splitOrders = `
variable "split_phase" {}

resource "cloudant_database" "sales" {
  name          = "sales"
  partitioned   = true
  force_destroy = var.force_destroy
}

resource "cloudant_migration" "orders" {
  name        = "split-orders"
  sources     = ["customers"]
  targets     = [cloudant_database.sales.name]
  phase       = var.split_phase
  archive_url = local.archive_url

  attachments_url   = "file://${abspath(path.root)}/files"
  resolve_conflicts = true

  transform = <<-JS
    function (doc, source, conflicts) {
      var outputs = new Map();
      [doc].concat(conflicts).flatMap(revision => revision.orders).forEach(function (order) {
        var id = doc._id + ":order-" + order.order_id;
        if (!outputs.has(id)) outputs.set(id, { id: id, doc: order });
      });
      delete doc.orders;
      return Array.from(outputs.values()).concat({ id: doc._id + ":customer", doc: doc });
    }
  JS
}
`
