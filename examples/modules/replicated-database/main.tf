locals {
  secondary_security = var.secondary_security == null ? var.security : var.secondary_security

  # Each region rolls out its own design documents.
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

resource "cloudant_replication" "forward" {
  provider = cloudant.secondary

  name                 = var.name
  continuous           = true
  selector             = local.data_only
  wait_until_caught_up = local.catches_up ? true : null
  timeouts             = var.timeouts

  source = {
    url         = "${var.servers.primary.url}/${cloudant_database.primary.name}"
    username    = var.servers.primary.username
    password_wo = local.logins.primary.password
    api_key_wo  = local.logins.primary.api_key
  }

  target = {
    url         = "${var.servers.secondary.url}/${cloudant_database.secondary.name}"
    username    = var.servers.secondary.username
    password_wo = local.logins.secondary.password
    api_key_wo  = local.logins.secondary.api_key
  }

  # No document arrives before the access list.
  depends_on = [cloudant_database_security.secondary]
}

# After a failover, this brings the primary what was written while it was down.
resource "cloudant_replication" "back" {
  provider = cloudant.secondary
  count    = var.replicate_back ? 1 : 0

  name                 = "${var.name}-back"
  continuous           = true
  selector             = local.data_only
  wait_until_caught_up = true
  timeouts             = var.timeouts

  source = {
    url         = "${var.servers.secondary.url}/${cloudant_database.secondary.name}"
    username    = var.servers.secondary.username
    password_wo = local.logins.secondary.password
    api_key_wo  = local.logins.secondary.api_key
  }

  target = {
    url         = "${var.servers.primary.url}/${cloudant_database.primary.name}"
    username    = var.servers.primary.username
    password_wo = local.logins.primary.password
    api_key_wo  = local.logins.primary.api_key
  }

  depends_on = [cloudant_database_security.primary]
}
