import {
  to = cloudant_database_security.orders
  identity = {
    database = "orders"
  }
}
