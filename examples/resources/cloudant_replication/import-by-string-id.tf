import {
  to = cloudant_replication.recovery
  id = "orders-recovery"
}
