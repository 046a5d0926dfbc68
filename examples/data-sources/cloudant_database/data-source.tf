data "cloudant_database" "orders" {
  name = "orders"
}
