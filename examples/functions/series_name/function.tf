# events_2026_w05
output "week" {
  value = provider::cloudant::series_name("events", "week", "2026-01-31")
}
