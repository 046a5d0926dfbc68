resource "cloudant_document_rules" "orders" {
  database           = "orders"
  max_document_bytes = 10000
  max_array_length   = 100
  allow_attachments  = false
  required_fields    = ["type"]
  immutable_types    = ["payment"]
}
