data "cloudant_archives" "lost" {
  count = var.before != null ? 1 : 0

  url     = var.archive_url
  account = var.account
  before  = var.before

  # Each of these would otherwise leave a database empty, or out, in silence.
  lifecycle {
    postcondition {
      condition     = length(self.archives) > 0
      error_message = "No archive in ${var.archive_url} had ended before ${var.before}. Check archive_url, account and before."
    }
    postcondition {
      condition     = length(toset([for archive in self.archives : lower(split("://", archive.account)[1])])) <= 1
      error_message = "The folder has archives of ${join(" and ", toset(self.archives[*].account))}. Set account to the one that was lost."
    }
    postcondition {
      condition     = length(setsubtract(keys(self.undecided), var.skip)) == 0
      error_message = "Some databases have no latest backup. To go on without one, name it in skip.\n\n${join("\n\n", [for name, why in self.undecided : why if !contains(var.skip, name)])}"
    }
    postcondition {
      condition     = length(setsubtract(setunion(var.databases, var.also), keys(self.latest_by_database))) == 0
      error_message = "There is no backup of ${join(", ", setsubtract(setunion(var.databases, var.also), keys(self.latest_by_database)))}. If a database is to start empty, take it out of the module's arguments, and remove its restore_from."
    }
  }
}

locals {
  latest = merge(data.cloudant_archives.lost[*].latest_by_database...)

  # What had expired, or been deleted, stays in the bucket.
  in_use = [
    for name, backup in local.latest : name
    if backup.reason == "backup" && backup.departed_at == null && basename(name) != "_replicator"
  ]
  wanted = setunion(setsubtract(local.in_use, var.skip), setintersection(keys(local.latest), setunion(var.databases, var.also)))

  members = {
    for pattern in var.series : pattern => [
      for name in setsubtract(local.wanted, setunion(var.databases, var.beside_series)) : name
      if can(regex("^\\Q${replace(pattern, "*", "\\E.*\\Q")}\\E$", name))
    ]
  }
  others = setsubtract(local.wanted, setunion(var.databases, flatten(values(local.members))))

  # CouchDB lets nobody change the list of _users, unless it is set up to.
  access = {
    for name in setunion(setsubtract(local.others, ["_users"]), setintersection(local.wanted, var.restore_access_of)) :
    name => local.latest[name].security
  }

  # An instance that uses only IAM has empty lists, which on CouchDB let anyone in.
  restored_access = {
    for name, security in local.access : name => security
    if try(!security.allow_public || var.allow_public, false)
  }
}

check "every_copy_was_read" {
  assert {
    condition     = !anytrue([for name in local.wanted : local.latest[name].weaker_check])
    error_message = "The backups of ${join(", ", [for name in local.wanted : name if local.latest[name].weaker_check])} had only the weaker check, and lack documents if a copy lagged."
  }
}

resource "cloudant_database" "other" {
  for_each = local.others

  name         = each.key
  restore_from = local.latest[each.key].url
  exempt       = var.exempt

  # When the recovery is over, these leave the state and stay on the server: terraform state rm.
  lifecycle {
    prevent_destroy = true
  }
}

resource "cloudant_database_security" "restored" {
  for_each = local.restored_access

  database          = each.key
  admins            = each.value.admins
  members           = each.value.members
  cloudant          = each.value.cloudant
  couchdb_auth_only = each.value.couchdb_auth_only
  allow_public      = each.value.allow_public

  depends_on = [cloudant_database.other]

  lifecycle {
    prevent_destroy = true
  }
}
