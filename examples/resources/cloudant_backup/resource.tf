# The first apply of each day takes a backup: a full one every week, and otherwise what has changed.
resource "cloudant_backup" "orders" {
  database    = "orders"
  archive_url = "s3://backups/cloudant"
  triggers    = { day = formatdate("YYYY-MM-DD", plantimestamp()) }
  incremental = true
  keep_days   = 35
}
