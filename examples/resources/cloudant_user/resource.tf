variable "password" {
  type      = string
  ephemeral = true
}

resource "cloudant_user" "checkout" {
  name        = "checkout"
  roles       = ["reporting"]
  password_wo = var.password
}
