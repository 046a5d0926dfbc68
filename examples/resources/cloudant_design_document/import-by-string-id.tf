import {
  to = cloudant_design_document.reports
  id = "orders:reports"
}
