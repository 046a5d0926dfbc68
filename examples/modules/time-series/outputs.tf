output "current" {
  description = "The database for this period."
  value       = cloudant_database_series.this.current
}

output "databases" {
  description = "All of the databases, oldest first."
  value       = cloudant_database_series.this.databases
}

output "covered_until" {
  description = "The time from which there is no database to write to."
  value       = cloudant_database_series.this.covered_until
}

output "strftime_pattern" {
  description = "The pattern with which the application's strftime makes a database's name from the time in UTC."
  value       = cloudant_database_series.this.strftime_pattern
}
