# [{ key = "paid", value = 30 }]
output "rows" {
  value = provider::cloudant::emit(
    "function (doc) { emit(doc.status, doc.total); }",
    { status = "paid", total = 30 },
  )
}
