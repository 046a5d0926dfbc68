data "cloudant_design_document" "reports" {
  database = "orders"
  name     = "reports"
}
