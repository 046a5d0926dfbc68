import {
  to = cloudant_database.orders
  id = "orders"
}
