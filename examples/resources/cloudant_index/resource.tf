resource "cloudant_index" "open_orders" {
  database                = "orders"
  name                    = "open_orders"
  fields                  = ["customer", "created_at"]
  partial_filter_selector = jsonencode({ status = "open" })
  wait_for_build          = true

  serves = [
    jsonencode({ selector = { customer = "ann" }, sort = ["created_at"], use_index = "open_orders" }),
  ]
}
