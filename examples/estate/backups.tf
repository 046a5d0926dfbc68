locals {
  day = formatdate("YYYY-MM-DD", local.now)
}

resource "cloudant_backup" "primary" {
  databases          = ["production_*"]
  archive_url        = var.archive_url
  triggers           = { day = local.day }
  incremental        = true
  keep_days          = 35
  keep_departed_days = 90

  depends_on = [module.orders, module.events]
}

# This goes on while the primary is down, when the secondary has the only copy of new writes.
resource "cloudant_backup" "secondary" {
  provider = cloudant.secondary

  databases          = ["production_*"]
  archive_url        = var.archive_url
  triggers           = { day = local.day }
  incremental        = true
  keep_days          = 35
  keep_departed_days = 90

  depends_on = [module.orders, module.events]
}
