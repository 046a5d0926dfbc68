list "cloudant_user" "services" {
  provider         = cloudant
  include_resource = true
  limit            = 1000

  config {
    prefix = "svc-"
  }
}
