variables {
  name    = "users"
  tenants = ["acme"]
  views = {
    spend = { map = "function (doc) { if (doc.total) emit(doc.type, doc.total); }", reduce = "_sum" }
  }
}

run "one_partitioned_database" {
  assert {
    condition     = output.database_of["acme"] == "users" && cloudant_design_document.app["users"].partitioned
    error_message = "Every tenant should be in one partitioned database."
  }

  assert {
    condition     = provider::cloudant::emit(var.views.spend.map, { type = "order", total = 30 }) == [{ key = "order", value = 30 }]
    error_message = "The view should emit an order's total."
  }
}

run "a_fixed_set_is_not_a_database_per_user" {
  variables {
    shard_count = 12
  }

  assert {
    condition     = length(output.databases) == 12 && output.database_of["acme"] == "users_shard_01"
    error_message = "A tenant should always map to the same one of twelve shards."
  }
}

run "a_shard_for_each_tenant_is_refused" {
  command = plan

  variables {
    shard_count = 2000
  }

  expect_failures = [var.shard_count]
}
