import {
  to = cloudant_document.currencies
  id = "orders:config:currencies"
}
