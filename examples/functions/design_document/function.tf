# {"views":{"totals":{"map":"function (doc) { emit(doc.status, doc.total); }","reduce":"_sum"}}}
output "json" {
  value = provider::cloudant::design_document({
    "views/totals/map.js"    = "function (doc) { emit(doc.status, doc.total); }"
    "views/totals/reduce.js" = "_sum"
  })
}

# For a folder on disk:
#   provider::cloudant::design_document({
#     for name in fileset("${path.module}/reports", "**") : name => file("${path.module}/reports/${name}")
#   })
