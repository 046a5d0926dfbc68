list "cloudant_design_document" "shop" {
  provider         = cloudant
  include_resource = true
  limit            = 1000

  config {
    prefix = "shop_"
  }
}
