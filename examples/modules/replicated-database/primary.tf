resource "cloudant_database" "primary" {
  provider = cloudant.primary

  name               = var.name
  partitioned        = var.partitioned
  shards             = var.shards
  restore_from       = var.restore_from
  archive_on_destroy = var.archive_on_destroy
  force_destroy      = var.force_destroy
  exempt             = var.exempt
  timeouts           = var.timeouts
}

resource "cloudant_design_document" "primary" {
  provider = cloudant.primary
  for_each = var.design_documents

  database            = cloudant_database.primary.name
  name                = each.key
  views               = each.value.views
  search_indexes      = each.value.search_indexes
  filters             = each.value.filters
  lib                 = each.value.lib
  validate_doc_update = each.value.validate_doc_update
  partitioned         = each.value.partitioned
  autoupdate          = each.value.autoupdate
  extra_json          = each.value.extra_json
  json                = each.value.json

  rollout               = var.rollout
  min_row_ratio         = each.value.min_row_ratio == null ? var.min_row_ratio : each.value.min_row_ratio
  allow_changed_results = each.value.allow_changed_results == null ? var.allow_changed_results : each.value.allow_changed_results
  exempt                = var.exempt
  timeouts              = var.timeouts

  lifecycle {
    replace_triggered_by = [cloudant_database.primary.creation_id]
  }
}

resource "cloudant_index" "primary" {
  provider = cloudant.primary
  for_each = var.indexes

  database                = cloudant_database.primary.name
  name                    = each.key
  fields                  = each.value.fields
  serves                  = each.value.serves
  direction               = each.value.direction
  partial_filter_selector = each.value.partial_filter_selector
  partitioned             = each.value.partitioned
  json                    = each.value.json
  type                    = each.value.type
  field_types             = each.value.field_types
  default_analyzer        = each.value.default_analyzer
  default_field_enabled   = each.value.default_field_enabled
  default_field_analyzer  = each.value.default_field_analyzer
  index_array_lengths     = each.value.index_array_lengths

  rollout  = var.rollout
  exempt   = var.exempt
  timeouts = var.timeouts

  lifecycle {
    replace_triggered_by = [cloudant_database.primary.creation_id]
  }
}

resource "cloudant_database_security" "primary" {
  provider = cloudant.primary
  count    = var.security != null ? 1 : 0

  database          = cloudant_database.primary.name
  admins            = var.security.admins
  members           = var.security.members
  cloudant          = var.security.cloudant
  couchdb_auth_only = var.security.couchdb_auth_only
  allow_public      = var.security.allow_public

  lifecycle {
    replace_triggered_by = [cloudant_database.primary.creation_id]
  }
}
