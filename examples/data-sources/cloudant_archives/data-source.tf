data "cloudant_archives" "january" {
  url      = "s3://backups/cloudant"
  database = "events_2025_01"
}

resource "cloudant_database" "january" {
  name         = "restored_events_2025_01"
  restore_from = reverse(data.cloudant_archives.january.archives)[0].url
}
