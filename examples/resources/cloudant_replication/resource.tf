variable "api_key" {
  type      = string
  ephemeral = true
}

resource "cloudant_replication" "recovery" {
  name       = "orders-recovery"
  continuous = true

  source = {
    url        = "https://london.example.com/orders"
    api_key_wo = var.api_key
  }

  target = {
    url        = "https://frankfurt.example.com/orders"
    api_key_wo = var.api_key
  }
}
