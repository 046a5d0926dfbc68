import {
  to = cloudant_database_series.events
  identity = {
    prefix = "events"
    period = "month"
  }
}
