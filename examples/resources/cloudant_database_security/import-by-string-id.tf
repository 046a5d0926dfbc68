import {
  to = cloudant_database_security.orders
  id = "orders"
}
