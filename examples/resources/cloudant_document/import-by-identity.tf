import {
  to = cloudant_document.currencies
  identity = {
    database    = "orders"
    document_id = "config:currencies"
  }
}
