locals {
  production_access = { members = { roles = ["production"] } }
}

module "orders" {
  source    = "../modules/replicated-database"
  providers = { cloudant.primary = cloudant, cloudant.secondary = cloudant.secondary }

  name               = "production_orders"
  partitioned        = true
  design_documents   = { app = { views = local.order_views } }
  indexes            = local.order_indexes
  security           = local.production_access
  archive_on_destroy = var.archive_url

  servers        = var.servers
  secrets        = var.secrets
  replicate_back = var.replicate_back
}

module "events" {
  source    = "../modules/replicated-series"
  providers = { cloudant.primary = cloudant, cloudant.secondary = cloudant.secondary }

  prefix             = "production_events"
  ahead              = 1
  retain             = 4
  views              = local.event_views
  security           = local.production_access
  archive_url        = var.archive_url
  archive_on_destroy = var.archive_url

  servers        = var.servers
  secrets        = var.secrets
  replicate_back = var.replicate_back
}
