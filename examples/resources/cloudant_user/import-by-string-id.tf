import {
  to = cloudant_user.checkout
  id = "checkout"
}
