module "env" {
  source   = "./environment"
  for_each = { dev = { retain = 1 }, staging = { retain = 2 } }

  name          = each.key
  retain        = each.value.retain
  archive_url   = var.archive_url
  order_views   = local.order_views
  order_indexes = local.order_indexes
  event_views   = local.event_views
  now           = local.now
}
