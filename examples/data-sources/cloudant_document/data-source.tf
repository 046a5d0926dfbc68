check "currencies" {
  data "cloudant_document" "currencies" {
    database    = "orders"
    document_id = "config:currencies"
  }

  assert {
    condition     = contains(jsondecode(data.cloudant_document.currencies.json).accepted, "EUR")
    error_message = "The shop does not accept euros."
  }
}
