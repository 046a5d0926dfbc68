locals {
  now = var.now == null ? plantimestamp() : var.now
}

provider "cloudant" {
  url      = var.servers.primary.url
  username = var.servers.primary.username
  password = var.servers.primary.username == null ? null : var.secrets.primary
  api_key  = var.servers.primary.username == null ? var.secrets.primary : null
  now      = local.now
  expire   = var.expire
  offline  = var.primary_offline
}

provider "cloudant" {
  alias    = "secondary"
  url      = var.servers.secondary.url
  username = var.servers.secondary.username
  password = var.servers.secondary.username == null ? null : var.secrets.secondary
  api_key  = var.servers.secondary.username == null ? var.secrets.secondary : null
  now      = local.now
  expire   = var.expire
}
