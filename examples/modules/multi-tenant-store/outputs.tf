output "databases" {
  description = "The databases' names, in the order of their shard numbers."
  value       = [for name in local.names : cloudant_database.store[name].name]
}

output "database_of" {
  description = "The database of each of the given tenants."
  value       = { for id in var.tenants : id => local.names[parseint(substr(sha256(id), 0, 8), 16) % length(local.names)] }
}

output "urls" {
  description = "Each database's URL, by its name."
  value       = { for name, database in cloudant_database.store : name => database.url }
}
