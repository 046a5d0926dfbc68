data "cloudant_databases" "logs" {
  prefix = "logs_"
}
