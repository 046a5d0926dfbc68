output "current" {
  description = "The database for this period, in both regions. It goes on rolling while the primary is offline."
  value       = cloudant_database_series.secondary.current
}

output "replications" {
  description = "The scheduler's state for each database."
  value       = { for name, replication in cloudant_replication.member : name => replication.state }
}

output "refused" {
  description = "How many documents the secondary has refused, for each database."
  value       = { for name, replication in cloudant_replication.member : name => replication.doc_write_failures }
}

output "databases" {
  description = "Each region's databases, oldest first."
  value = {
    primary   = cloudant_database_series.primary.databases
    secondary = cloudant_database_series.secondary.databases
  }
}

output "strftime_pattern" {
  description = "The pattern with which the application's strftime makes a database's name from the time in UTC."
  value       = cloudant_database_series.secondary.strftime_pattern
}
