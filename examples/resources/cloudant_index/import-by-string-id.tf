import {
  to = cloudant_index.open_orders
  id = "orders:open_orders:open_orders"
}
