data "cloudant_inventory" "account" {}

output "import_blocks" {
  value = data.cloudant_inventory.account.import_blocks
}
