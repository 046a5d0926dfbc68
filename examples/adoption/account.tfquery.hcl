list "cloudant_database_series" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000
}

list "cloudant_database" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_series_members = true
  }
}

list "cloudant_design_document" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_series_members = true
  }
}

list "cloudant_index" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_series_members = true
  }
}

list "cloudant_database_security" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000

  config {
    exclude_series_members = true
  }
}

list "cloudant_replication" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000
}

list "cloudant_user" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 5000
}
