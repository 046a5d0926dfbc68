locals {
  names = var.shard_count == null ? [var.name] : [for n in range(var.shard_count) : format("%s_shard_%02d", var.name, n)]
}

resource "cloudant_database" "store" {
  for_each = toset(local.names)

  name          = each.key
  partitioned   = true
  force_destroy = var.force_destroy
}

resource "cloudant_design_document" "app" {
  for_each = length(var.views) > 0 ? toset(local.names) : []

  database = cloudant_database.store[each.key].name
  name     = "app"
  views    = var.views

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

  lifecycle {
    replace_triggered_by = [cloudant_database.store[each.key].creation_id]
  }
}
