list "cloudant_database_security" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 1000

  config {
    exclude_series_members = true
  }
}
