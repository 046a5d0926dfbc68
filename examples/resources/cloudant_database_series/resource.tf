resource "cloudant_database_series" "events" {
  prefix      = "events"
  period      = "month"
  ahead       = 2
  retain      = 12
  on_expiry   = "archive"
  archive_url = "s3://backups/cloudant"

  design_documents = {
    stats = {
      views = {
        by_type = { map = "function (doc) { emit(doc.type, null); }", reduce = "_count" }
      }
    }
  }

  indexes = {
    by_time = { fields = ["time"] }
  }
}
