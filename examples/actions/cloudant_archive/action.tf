# terraform apply -invoke=action.cloudant_archive.orders
action "cloudant_archive" "orders" {
  config {
    database    = "orders"
    archive_url = "s3://backups/cloudant"
    incremental = true
  }
}
