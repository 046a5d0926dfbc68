# { allowed = false, error = "forbidden", reason = "Only its owner may change it." }
output "verdict" {
  value = provider::cloudant::validate_document(
    <<-JS
      function (doc, old, user) {
        if (old && old.owner !== user.name) throw { forbidden: "Only its owner may change it." };
      }
    JS
    ,
    { owner = "ann", total = 0 },
    { owner = "ann", total = 30 },
    { name = "bob" },
  )
}
