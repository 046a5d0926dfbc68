resource "cloudant_design_document" "reports" {
  database = "orders"
  name     = "reports"

  views = {
    totals = {
      map    = "function (doc) { emit(doc.status, doc.total); }"
      reduce = "_sum"
    }
  }
}

# A design document that is kept as a file can be used as it is.
resource "cloudant_design_document" "sync" {
  database = "orders"
  name     = "sync"
  json     = file("${path.module}/sync.json")
}
