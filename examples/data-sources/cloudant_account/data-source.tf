check "room_to_grow" {
  data "cloudant_account" "this" {}

  assert {
    condition     = data.cloudant_account.this.headroom >= 20
    error_message = "The account has room for fewer than 20 more databases."
  }
}
