locals {
  # A series manages its members, so they need no resources of their own.
  series_members = "^events_\\d{4}_\\d{2}$"
}

list "cloudant_database" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_pattern = local.series_members
  }
}

list "cloudant_design_document" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_pattern = local.series_members
  }
}

list "cloudant_index" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_pattern = local.series_members
  }
}
