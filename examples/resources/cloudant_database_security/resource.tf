resource "cloudant_database_security" "orders" {
  database = "orders"
  admins   = { roles = ["operators"] }
  members  = { names = ["checkout"], roles = ["reporting"] }
}
