resource "cloudant_database" "orders" {
  name        = "orders"
  partitioned = true
}
