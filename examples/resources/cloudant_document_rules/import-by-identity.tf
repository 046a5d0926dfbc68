import {
  to = cloudant_document_rules.orders
  identity = {
    database = "orders"
    name     = "document-rules"
  }
}
