import {
  to = cloudant_design_document.reports
  identity = {
    database = "orders"
    name     = "reports"
  }
}
