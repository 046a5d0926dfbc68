variables {
  name    = "users"
  tenants = ["acme"]
  views = {
    spend = { map = "function (doc) { if (doc.total) emit(doc.type, doc.total); }", reduce = "_sum" }
  }
}

run "one_partitioned_database" {
  variables {
    validator = <<-JS
      function (doc, old, user) {
        var tenant = doc._id.split(":")[0];
        if (user.roles.indexOf(tenant) < 0) throw { forbidden: "You do not belong to " + tenant + "." };
      }
    JS
  }

  assert {
    condition     = output.database_of["acme"] == "users" && cloudant_design_document.app["users"].partitioned
    error_message = "Every tenant should be in one partitioned database."
  }

  assert {
    condition     = provider::cloudant::emit(var.views.spend.map, { type = "order", total = 30 }) == [{ key = "order", value = 30 }]
    error_message = "The view should emit an order's total."
  }

  assert {
    condition = provider::cloudant::view_rows(cloudant_design_document.app["users"].views.spend, [
      { _id = "acme:1", type = "refund", total = -5 },
      { _id = "acme:2", type = "order", total = 30 },
      { _id = "acme:3", type = "order", total = 12 },
      { _id = "acme:profile", type = "profile" },
    ]) == [{ key = "order", value = 42 }, { key = "refund", value = -5 }]
    error_message = "The view should add up a tenant's spending by type."
  }

  assert {
    condition = [
      for id in ["acme:1", "globex:1"] : provider::cloudant::validate_document(
        cloudant_design_document.rules["users"].validate_doc_update, { _id = id }, {}, { name = "ann", roles = ["acme"] },
      ).allowed
    ] == [true, false]
    error_message = "A user should write only to their own tenant's partition."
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
