import {
  to = cloudant_user.checkout
  identity = {
    name = "checkout"
  }
}
