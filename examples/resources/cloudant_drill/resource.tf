# The first apply of each month tries the newest backup of orders.
resource "cloudant_drill" "orders" {
  database    = "orders"
  archive_url = "s3://backups/cloudant"
  triggers    = { month = formatdate("YYYY-MM", plantimestamp()) }
}
