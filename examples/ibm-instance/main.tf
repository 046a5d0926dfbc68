# These are unknown in the first plan. It still succeeds, with every rule that needs no server.
provider "cloudant" {
  url     = local.credentials["url"]
  api_key = local.credentials["apikey"]
}

resource "cloudant_database" "orders" {
  name        = "orders"
  partitioned = true
}
