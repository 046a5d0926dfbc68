resource "cloudant_database" "user" {
  for_each = toset(["ann", "bob"])

  name          = "userdb-${each.key}"
  force_destroy = true
  exempt        = { per_user_database = "It stands for a database from before the merge." }
}

resource "cloudant_document" "settings" {
  for_each = cloudant_database.user

  database    = each.value.name
  document_id = "settings"
  json        = jsonencode({ theme = "dark" })
}
