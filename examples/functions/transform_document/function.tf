# [{ id = "ann:order-17", database = null, doc = { order_id = 17, total = 30 } }]
output "orders" {
  value = provider::cloudant::transform_document(
    <<-JS
      function (doc) {
        return doc.orders.map(order => ({ id: doc._id + ":order-" + order.order_id, doc: order }));
      }
    JS
    ,
    { _id = "ann", orders = [{ order_id = 17, total = 30 }] },
    "customers",
  )
}
