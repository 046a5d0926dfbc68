# The server and credentials come from CLOUDANT_URL and the other CLOUDANT_* settings.
provider "cloudant" {
  now = var.now
}

variable "now" {
  description = "A time to use in place of the clock, for trying a roll."
  type        = string
  default     = null
}

variable "archive_url" {
  description = "Where old months go, such as s3://backups/shop. Defaults to a local folder."
  type        = string
  default     = null
}

variable "force_destroy" {
  description = "Lets a later destroy delete the shop's data."
  type        = bool
  default     = false
}

locals {
  archive_url = coalesce(var.archive_url, "file://${abspath(path.root)}/archives")
}

# One database for all customers. An order's id is <customer>:<order>.
resource "cloudant_database" "orders" {
  name          = "orders"
  partitioned   = true
  force_destroy = var.force_destroy
}

resource "cloudant_design_document" "reports" {
  database = cloudant_database.orders.name
  name     = "reports"

  views = {
    totals = { map = file("${path.module}/totals.js"), reduce = "_sum" }
  }
}

# Events never stop growing, so each month has a database of its own.
resource "cloudant_database_series" "events" {
  prefix        = "events"
  period        = "month"
  retain        = 1
  on_expiry     = "archive"
  archive_url   = local.archive_url
  force_destroy = var.force_destroy

  design_documents = {
    stats = {
      views = {
        by_type = { map = "function (doc) { emit(doc.type, null); }", reduce = "_count" }
      }
    }
  }
}

output "event_databases" {
  value = cloudant_database_series.events.databases
}
