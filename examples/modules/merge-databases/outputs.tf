output "database" {
  description = "The partitioned database's name."
  value       = cloudant_database.merged.name
}

output "copied" {
  description = "How many documents it has been given."
  value       = cloudant_migration.merge.copied
}

output "largest_partitions" {
  description = "The partitions that got the most data."
  value       = cloudant_migration.merge.largest_partitions
}

output "url" {
  description = "The partitioned database's URL."
  value       = cloudant_database.merged.url
}
