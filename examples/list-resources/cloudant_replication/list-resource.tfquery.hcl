list "cloudant_replication" "all" {
  provider         = cloudant
  include_resource = true
  limit            = 1000
}
