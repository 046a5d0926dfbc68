resource "cloudant_database_series" "this" {
  prefix           = var.prefix
  period           = var.period
  ahead            = var.ahead
  retain           = var.retain
  on_expiry        = "archive"
  archive_url      = var.archive_url
  design_documents = length(var.views) > 0 ? { app = { views = var.views } } : null
  force_destroy    = var.force_destroy
}

check "cover" {
  assert {
    condition     = timecmp(cloudant_database_series.this.covered_until, timeadd(plantimestamp(), var.min_cover)) > 0
    error_message = "The series ${var.prefix} runs out at ${cloudant_database_series.this.covered_until}. Raise ahead."
  }
}
