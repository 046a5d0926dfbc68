import {
  to = cloudant_document_rules.orders
  id = "orders:document-rules"
}
