locals {
  now          = coalesce(var.now, plantimestamp())
  since_monday = index(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"], formatdate("EEE", local.now))

  periods = {
    day   = formatdate("YYYY-MM-DD", local.now)
    week  = formatdate("YYYY-MM-DD", timeadd(local.now, "-${local.since_monday * 24}h"))
    month = formatdate("YYYY-MM", local.now)
  }
}

# With for_each, a name that is not known yet would fail the plan, and so stop the backups.
resource "cloudant_drill" "this" {
  count = length(var.databases)

  database    = var.databases[count.index]
  archive_url = var.archive_url
  triggers    = { period = local.periods[var.every] }
}
