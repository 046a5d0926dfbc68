output "names" {
  description = "The database's name in each region."
  value = {
    primary   = cloudant_database.primary.name
    secondary = cloudant_database.secondary.name
  }
}

output "urls" {
  description = "The database's URL in each region."
  value = {
    primary   = cloudant_database.primary.url
    secondary = cloudant_database.secondary.url
  }
}

output "replication" {
  description = "The scheduler's state of the replication to the secondary."
  value       = cloudant_replication.forward.state
}

output "refused" {
  description = "How many documents the secondary has refused."
  value       = cloudant_replication.forward.doc_write_failures
}
