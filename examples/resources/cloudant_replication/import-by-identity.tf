import {
  to = cloudant_replication.recovery
  identity = {
    name = "orders-recovery"
  }
}
