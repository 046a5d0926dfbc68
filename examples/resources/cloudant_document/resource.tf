resource "cloudant_document" "currencies" {
  database    = "orders"
  document_id = "config:currencies"
  json        = jsonencode({ type = "config", accepted = ["EUR", "GBP"] })
}
