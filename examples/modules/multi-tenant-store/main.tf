locals {
  names = var.shard_count == null ? [var.name] : [for n in range(var.shard_count) : format("%s_shard_%02d", var.name, n)]
}

resource "cloudant_database" "store" {
  for_each = toset(local.names)

  name               = each.key
  partitioned        = true
  shards             = var.shards
  restore_from       = lookup(var.restore_from, each.key, null)
  archive_on_destroy = var.archive_on_destroy
  force_destroy      = var.force_destroy
  exempt             = var.exempt
  timeouts           = var.timeouts

  # Another count sends most tenants to another database, so the provider refuses it once there is data.
  placement = var.shard_count == null ? null : "shard_count = ${var.shard_count}"
}

resource "cloudant_design_document" "app" {
  for_each = length(var.views) > 0 ? toset(local.names) : []

  database = cloudant_database.store[each.key].name
  name     = "app"
  views    = var.views

  rollout               = var.rollout
  min_row_ratio         = var.min_row_ratio
  allow_changed_results = var.allow_changed_results
  exempt                = var.exempt
  timeouts              = var.timeouts

  lifecycle {
    replace_triggered_by = [cloudant_database.store[each.key].creation_id]
  }
}

# Cloudant allows a validator only in a design document that is not partitioned.
resource "cloudant_design_document" "rules" {
  for_each = var.validator != null ? toset(local.names) : []

  database            = cloudant_database.store[each.key].name
  name                = "rules"
  partitioned         = false
  validate_doc_update = var.validator
  exempt              = var.exempt

  lifecycle {
    replace_triggered_by = [cloudant_database.store[each.key].creation_id]
  }
}

resource "cloudant_design_document" "more" {
  for_each = { for pair in setproduct(local.names, keys(var.design_documents)) : join("/", pair) => {
    database = pair[0]
    name     = pair[1]
    design   = var.design_documents[pair[1]]
  } }

  database            = cloudant_database.store[each.value.database].name
  name                = each.value.name
  views               = each.value.design.views
  search_indexes      = each.value.design.search_indexes
  filters             = each.value.design.filters
  lib                 = each.value.design.lib
  validate_doc_update = each.value.design.validate_doc_update
  partitioned         = each.value.design.partitioned
  autoupdate          = each.value.design.autoupdate
  extra_json          = each.value.design.extra_json
  json                = each.value.design.json

  rollout               = var.rollout
  min_row_ratio         = each.value.design.min_row_ratio == null ? var.min_row_ratio : each.value.design.min_row_ratio
  allow_changed_results = each.value.design.allow_changed_results == null ? var.allow_changed_results : each.value.design.allow_changed_results
  exempt                = var.exempt
  timeouts              = var.timeouts
}

resource "cloudant_index" "this" {
  for_each = { for pair in setproduct(local.names, keys(var.indexes)) : join("/", pair) => {
    database = pair[0]
    name     = pair[1]
    index    = var.indexes[pair[1]]
  } }

  database                = cloudant_database.store[each.value.database].name
  name                    = each.value.name
  fields                  = each.value.index.fields
  serves                  = each.value.index.serves
  direction               = each.value.index.direction
  partial_filter_selector = each.value.index.partial_filter_selector
  partitioned             = each.value.index.partitioned
  json                    = each.value.index.json
  type                    = each.value.index.type
  field_types             = each.value.index.field_types
  default_analyzer        = each.value.index.default_analyzer
  default_field_enabled   = each.value.index.default_field_enabled
  default_field_analyzer  = each.value.index.default_field_analyzer
  index_array_lengths     = each.value.index.index_array_lengths

  rollout  = var.rollout
  exempt   = var.exempt
  timeouts = var.timeouts
}

resource "cloudant_database_security" "this" {
  for_each = var.security != null ? toset(local.names) : []

  database          = cloudant_database.store[each.key].name
  admins            = var.security.admins
  members           = var.security.members
  cloudant          = var.security.cloudant
  couchdb_auth_only = var.security.couchdb_auth_only
  allow_public      = var.security.allow_public

  lifecycle {
    replace_triggered_by = [cloudant_database.store[each.key].creation_id]
  }
}
