# What all three environments have in common.
locals {
  order_views = {
    totals = { map = "function (doc) { if (doc.total) emit(doc.status, doc.total); }", reduce = "_sum" }
  }

  order_indexes = {
    by_status = {
      fields = ["status"]
      serves = [jsonencode({ selector = { status = "open" } })]
    }
  }

  event_views = {
    by_kind = { map = "function (doc) { emit(doc.kind, 1); }", reduce = "_count" }
  }
}
