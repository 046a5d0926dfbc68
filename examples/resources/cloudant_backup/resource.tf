# The first apply of each day backs up every database that has changed: in full once a week, and otherwise only the changes.
resource "cloudant_backup" "account" {
  databases          = ["*", "_users"]
  exclude_databases  = ["scratch_*"]
  archive_url        = "s3://backups/cloudant"
  triggers           = { day = formatdate("YYYY-MM-DD", plantimestamp()) }
  incremental        = true
  keep_days          = 35
  keep_departed_days = 90
}
