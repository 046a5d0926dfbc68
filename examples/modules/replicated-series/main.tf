locals {
  design_documents = length(var.views) > 0 ? { app = { views = var.views } } : null
}

resource "cloudant_database_series" "primary" {
  provider = cloudant.primary

  prefix           = var.prefix
  period           = var.period
  ahead            = var.ahead
  retain           = var.retain
  on_expiry        = "archive"
  archive_url      = var.archive_url
  design_documents = local.design_documents
  force_destroy    = var.force_destroy
}

# After a failover it may hold writes that the primary lacks, so it is archived too.
resource "cloudant_database_series" "secondary" {
  provider = cloudant.secondary

  prefix           = var.prefix
  period           = var.period
  ahead            = var.ahead
  retain           = var.retain
  on_expiry        = "archive"
  archive_url      = var.archive_url
  design_documents = local.design_documents
  force_destroy    = var.force_destroy
}

# These depend on both series, so Terraform starts one after its databases exist, and stops it before they expire.
resource "cloudant_replication" "member" {
  provider = cloudant.secondary
  for_each = setintersection(cloudant_database_series.primary.databases, cloudant_database_series.secondary.databases)

  name       = each.key
  continuous = true

  # Each series rolls out its own design documents.
  selector = jsonencode({ _id = { "$regex" = "^(?!_design/)" } })

  source = {
    url         = "${var.servers.primary.url}/${each.key}"
    username    = var.servers.primary.username
    password_wo = var.servers.primary.username == null ? null : var.secrets.primary
    api_key_wo  = var.servers.primary.username == null ? var.secrets.primary : null
  }

  target = {
    url         = "${var.servers.secondary.url}/${each.key}"
    username    = var.servers.secondary.username
    password_wo = var.servers.secondary.username == null ? null : var.secrets.secondary
    api_key_wo  = var.servers.secondary.username == null ? var.secrets.secondary : null
  }
}
