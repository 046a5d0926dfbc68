resource "cloudant_database_series" "events" {
  prefix = "events"
  period = "month"
}

check "cover" {
  assert {
    condition     = provider::cloudant::series_covers(cloudant_database_series.events.covered_until, timeadd(plantimestamp(), "72h"))
    error_message = "The series events runs out within three days."
  }
}
