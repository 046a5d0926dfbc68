data "cloudant_partition" "largest_customer" {
  database = "orders"
  key      = "customer-1042"
}
