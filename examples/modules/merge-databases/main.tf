data "cloudant_databases" "sources" {
  prefix = var.source_prefix
}

resource "cloudant_database" "merged" {
  name          = var.name
  partitioned   = true
  force_destroy = var.force_destroy
}

resource "cloudant_migration" "merge" {
  name        = "merge-${var.name}"
  sources     = setsubtract(data.cloudant_databases.sources.names, concat([var.name], var.except))
  targets     = [cloudant_database.merged.name]
  phase       = var.phase
  archive_url = var.archive_url

  skip_late_writes     = var.skip_late_writes
  allow_changed_access = var.allow_changed_access

  place = <<-JS
    function (doc, source) {
      return { id: source.slice(${length(var.source_prefix)}) + ":" + doc._id };
    }
  JS
}
