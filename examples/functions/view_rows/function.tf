# [{ key = "open", value = 5 }, { key = "paid", value = 42 }]
output "totals" {
  value = provider::cloudant::view_rows(
    { map = "function (doc) { emit(doc.status, doc.total); }", reduce = "_sum" },
    [
      { status = "paid", total = 30 },
      { status = "open", total = 5 },
      { status = "paid", total = 12 },
    ],
  )
}
