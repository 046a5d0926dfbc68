data "cloudant_databases" "sources" {
  prefix = var.source_prefix
}

locals {
  into_partition = <<-JS
    function (doc, source) {
      return { id: source.slice(${length(var.source_prefix)}) + ":" + doc._id };
    }
  JS
}

resource "cloudant_database" "merged" {
  name               = var.name
  partitioned        = true
  shards             = var.shards
  archive_on_destroy = var.archive_on_destroy
  force_destroy      = var.force_destroy
  exempt             = var.exempt
}

resource "cloudant_database_security" "merged" {
  count = var.security != null ? 1 : 0

  database          = cloudant_database.merged.name
  admins            = var.security.admins
  members           = var.security.members
  cloudant          = var.security.cloudant
  couchdb_auth_only = var.security.couchdb_auth_only
  allow_public      = var.security.allow_public

  lifecycle {
    replace_triggered_by = [cloudant_database.merged.creation_id]
  }
}

resource "cloudant_migration" "merge" {
  name        = "merge-${var.name}"
  sources     = setsubtract(data.cloudant_databases.sources.names, concat([var.name], var.except))
  targets     = [cloudant_database.merged.name]
  phase       = var.phase
  archive_url = var.archive_url

  skip_late_writes     = var.skip_late_writes
  allow_changed_access = var.allow_changed_access
  timeouts             = var.timeouts

  place             = var.transform == null ? local.into_partition : null
  transform         = var.transform
  resolve_conflicts = var.resolve_conflicts
  attachments_url   = var.attachments_url
  attachments_field = var.attachments_field

  # A cutover checks who may use its target.
  depends_on = [cloudant_database_security.merged]
}
