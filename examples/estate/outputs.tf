output "orders_urls" {
  description = "Where the application finds production's orders, in each account."
  value       = module.orders.urls
}

output "events_pattern" {
  description = "How it names the month's database of events."
  value       = module.events.strftime_pattern
}
