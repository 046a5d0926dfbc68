import {
  to = cloudant_database.orders
  identity = {
    name = "orders"
  }
}
