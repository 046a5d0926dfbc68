locals {
  day = formatdate("YYYY-MM-DD", local.now)
}

resource "cloudant_backup" "primary" {
  for_each = toset(concat([module.orders.names.primary], module.events.databases.primary))

  database    = each.key
  archive_url = var.archive_url
  triggers    = { day = local.day }
  incremental = true
  keep_days   = 35
}

# These go on while the primary is down, when the secondary has the only copy of new writes.
resource "cloudant_backup" "secondary" {
  provider = cloudant.secondary
  for_each = toset(concat([module.orders.names.secondary], module.events.databases.secondary))

  database    = each.key
  archive_url = var.archive_url
  triggers    = { day = local.day }
  incremental = true
  keep_days   = 35
}
