data "cloudant_account" "this" {}

data "cloudant_archives" "orders" {
  url      = "s3://backups/cloudant"
  account  = data.cloudant_account.this.url
  database = "orders"
  before   = "2026-06-15T08:30:00Z"
}

resource "cloudant_database" "restored" {
  name         = "orders_restored"
  restore_from = data.cloudant_archives.orders.latest.url
}
