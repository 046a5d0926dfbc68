locals {
  design_documents = merge(var.design_documents, length(var.views) > 0 ? { app = { views = var.views } } : {})
}

resource "cloudant_database_series" "primary" {
  provider = cloudant.primary

  prefix      = var.prefix
  period      = var.period
  name_format = var.name_format
  ahead       = var.ahead
  start       = var.start
  retain      = var.retain
  hold        = var.hold
  on_expiry   = "archive"
  archive_url = var.archive_url

  partitioned      = var.partitioned
  shards           = var.shards
  design_documents = length(local.design_documents) > 0 ? local.design_documents : null
  indexes          = length(var.indexes) > 0 ? var.indexes : null
  security         = var.security

  update_scope          = var.update_scope
  rollout               = var.rollout
  min_row_ratio         = var.min_row_ratio
  allow_changed_results = var.allow_changed_results

  adopt_existing     = var.adopt_existing
  adopt_content      = var.adopt_content
  archive_on_destroy = var.archive_on_destroy
  force_destroy      = var.force_destroy
  exempt             = var.exempt
  timeouts           = var.timeouts
}

# After a failover it may hold writes that the primary lacks, so it is archived too.
resource "cloudant_database_series" "secondary" {
  provider = cloudant.secondary

  prefix      = var.prefix
  period      = var.period
  name_format = var.name_format
  ahead       = var.ahead
  start       = var.start
  retain      = var.retain
  hold        = var.hold
  on_expiry   = "archive"
  archive_url = var.archive_url

  partitioned      = var.partitioned
  shards           = var.shards
  design_documents = length(local.design_documents) > 0 ? local.design_documents : null
  indexes          = length(var.indexes) > 0 ? var.indexes : null
  security         = var.secondary_security == null ? var.security : var.secondary_security

  update_scope          = var.update_scope
  rollout               = var.rollout
  min_row_ratio         = var.min_row_ratio
  allow_changed_results = var.allow_changed_results

  adopt_existing     = var.adopt_existing
  adopt_content      = var.adopt_content
  archive_on_destroy = var.archive_on_destroy
  force_destroy      = var.force_destroy
  exempt             = var.exempt
  timeouts           = var.timeouts
}

locals {
  members = setintersection(cloudant_database_series.primary.databases, cloudant_database_series.secondary.databases)

  # Each series rolls out its own design documents.
  data_only = jsonencode({ _id = { "$regex" = "^(?!_design/)" } })

  # After an outage, the scheduler may leave a crashed job for hours. To begin waiting for it starts it again.
  catches_up = var.wait_until_caught_up || var.replicate_back

  logins = {
    for region, server in var.servers : region => {
      password = server.username == null ? null : var.secrets[region]
      api_key  = server.username == null ? var.secrets[region] : null
    }
  }
}

# These depend on both series, so Terraform starts one after its databases exist, and stops it before they expire.
resource "cloudant_replication" "member" {
  provider = cloudant.secondary
  for_each = local.members

  name                 = each.key
  continuous           = true
  selector             = local.data_only
  wait_until_caught_up = local.catches_up ? true : null

  source = {
    url         = "${var.servers.primary.url}/${each.key}"
    username    = var.servers.primary.username
    password_wo = local.logins.primary.password
    api_key_wo  = local.logins.primary.api_key
  }

  target = {
    url         = "${var.servers.secondary.url}/${each.key}"
    username    = var.servers.secondary.username
    password_wo = local.logins.secondary.password
    api_key_wo  = local.logins.secondary.api_key
  }
}

# After a failover, these bring the primary what was written while it was down.
resource "cloudant_replication" "back" {
  provider = cloudant.secondary
  for_each = var.replicate_back ? local.members : toset([])

  name                 = "${each.key}-back"
  continuous           = true
  selector             = local.data_only
  wait_until_caught_up = true

  source = {
    url         = "${var.servers.secondary.url}/${each.key}"
    username    = var.servers.secondary.username
    password_wo = local.logins.secondary.password
    api_key_wo  = local.logins.secondary.api_key
  }

  target = {
    url         = "${var.servers.primary.url}/${each.key}"
    username    = var.servers.primary.username
    password_wo = local.logins.primary.password
    api_key_wo  = local.logins.primary.api_key
  }
}
