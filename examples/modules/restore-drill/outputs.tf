output "passed" {
  description = "The backup of each database that last passed, and the number of documents that it restored."
  value = [
    for drill in cloudant_drill.this :
    { database = drill.database, url = drill.url, document_count = drill.document_count }
  ]
}
