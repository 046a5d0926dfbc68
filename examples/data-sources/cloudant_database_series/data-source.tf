data "cloudant_database_series" "events" {
  prefix = "events"
  period = "month"
}
