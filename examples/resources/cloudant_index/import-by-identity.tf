import {
  to = cloudant_index.open_orders
  identity = {
    database        = "orders"
    design_document = "open_orders"
    name            = "open_orders"
  }
}
