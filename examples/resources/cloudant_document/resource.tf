resource "cloudant_document" "currencies" {
  database    = "orders"
  document_id = "config:currencies"
  json        = jsonencode({ type = "config", accepted = ["EUR", "GBP"] })
}

# Written once. The application counts on from there.
resource "cloudant_document" "invoice_number" {
  database    = "orders"
  document_id = "counter:invoices"
  json        = jsonencode({ type = "counter", next = 1 })
  create_only = true
}

variable "signing_key" {
  type      = string
  ephemeral = true
}

# In no plan and no state.
resource "cloudant_document" "webhook" {
  database    = "orders"
  document_id = "config:webhook"
  json_wo     = jsonencode({ type = "config", signing_key = var.signing_key })
}
