output "current" {
  description = "The database for this period, in both regions."
  value       = cloudant_database_series.primary.current
}

output "replications" {
  description = "The scheduler's state for each database."
  value       = { for name, replication in cloudant_replication.member : name => replication.state }
}
