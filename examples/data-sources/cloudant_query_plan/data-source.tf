check "order_history_is_indexed" {
  data "cloudant_query_plan" "history" {
    database = "orders"
    query    = jsonencode({ selector = { customer = "ann" }, sort = ["created_at"] })
  }

  assert {
    condition     = data.cloudant_query_plan.history.uses_index
    error_message = "No index answers a customer's order history."
  }
}
