check "orders_are_paid" {
  data "cloudant_view" "totals" {
    database        = "orders"
    design_document = "reports"
    name            = "totals"
    key             = "paid"
  }

  assert {
    condition     = try(data.cloudant_view.totals.rows[0].value, 0) > 0
    error_message = "The view has no paid orders."
  }
}
