locals {
  design_documents = merge(var.design_documents, length(var.views) > 0 ? { app = { views = var.views } } : {})
}

resource "cloudant_database_series" "this" {
  prefix      = var.prefix
  period      = var.period
  name_format = var.name_format
  ahead       = var.ahead
  start       = var.start
  retain      = var.retain
  hold        = var.hold
  on_expiry   = "archive"
  archive_url = var.archive_url

  partitioned      = var.partitioned
  shards           = var.shards
  design_documents = length(local.design_documents) > 0 ? local.design_documents : null
  indexes          = length(var.indexes) > 0 ? var.indexes : null
  security         = var.security

  update_scope          = var.update_scope
  rollout               = var.rollout
  min_row_ratio         = var.min_row_ratio
  allow_changed_results = var.allow_changed_results

  adopt_existing     = var.adopt_existing
  adopt_content      = var.adopt_content
  archive_on_destroy = var.archive_on_destroy
  force_destroy      = var.force_destroy
  exempt             = var.exempt
  timeouts           = var.timeouts
}

locals {
  now = var.now == null ? plantimestamp() : var.now

  # The end is null until a new series has been applied.
  end         = provider::cloudant::series_end(cloudant_database_series.this)
  has_run_out = local.end == null ? false : timecmp(local.end, local.now) <= 0
  ends_soon   = local.end == null ? false : timecmp(local.end, timeadd(local.now, var.min_cover)) <= 0
}

check "cover" {
  assert {
    condition     = !local.has_run_out
    error_message = "The series ${var.prefix} has had no database to write to since ${coalesce(local.end, "-")}."
  }

  assert {
    condition     = local.has_run_out || !local.ends_soon
    error_message = "The series ${var.prefix} runs out at ${coalesce(local.end, "-")}. Raise ahead."
  }
}
