import {
  to = cloudant_database_series.events
  id = "events:month"
}
