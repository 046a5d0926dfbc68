locals {
  access = { members = { roles = [var.name] } }
}

module "orders" {
  source = "../../modules/multi-tenant-store"

  name               = "${var.name}_orders"
  views              = var.order_views
  indexes            = var.order_indexes
  security           = local.access
  archive_on_destroy = var.archive_url
}

module "events" {
  source = "../../modules/time-series"

  prefix             = "${var.name}_events"
  retain             = var.retain
  views              = var.event_views
  security           = local.access
  archive_url        = var.archive_url
  archive_on_destroy = var.archive_url
  now                = var.now
}
