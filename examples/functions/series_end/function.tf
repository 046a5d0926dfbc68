resource "cloudant_database_series" "events" {
  prefix = "events"
  period = "month"
}

locals {
  end = provider::cloudant::series_end(cloudant_database_series.events)
}

check "cover" {
  assert {
    condition     = local.end == null ? true : timecmp(local.end, timeadd(plantimestamp(), "72h")) > 0
    error_message = "The series events has run out, or will within three days."
  }
}
