output "databases" {
  description = "The restore_from of each name in databases. It is null while before is."
  value       = { for name in var.databases : name => try(local.latest[name].url, null) }
}

output "series" {
  description = "The restore_from of each pattern in series. It is null while before is."
  value = {
    for pattern, names in local.members :
    pattern => var.before == null ? null : { for name in names : name => local.latest[name].url }
  }

  precondition {
    condition     = var.before == null || alltrue([for names in local.members : length(names) > 0])
    error_message = "No backup matches ${join(", ", [for pattern, names in local.members : pattern if length(names) == 0])}. Correct the pattern, or take it out of series."
  }
}

output "left_out" {
  description = "The databases that have a backup or an archive, and are not restored. Name any that you need in also."
  value       = setsubtract(keys(local.latest), local.wanted)
}

output "left_closed" {
  description = "The databases whose access list is not restored, since it let anyone in, or the backup could not read it."
  value       = setsubtract(keys(local.access), keys(local.restored_access))
}
