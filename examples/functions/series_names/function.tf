# ["events-202511", "events-202512", "events-202601"]
output "months" {
  value = provider::cloudant::series_names("events", "month", "2025-11-01", "2026-01-31", "{prefix}-{yyyy}{mm}")
}
