list "cloudant_database_series" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 1000

  config {
    exclude_pattern = "^budget_"
  }
}
