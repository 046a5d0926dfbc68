variable "name" {
  description = "Starts the databases' names, and is the role that may use them."
  type        = string
}

variable "retain" {
  description = "How many past months of events stay on the server."
  type        = number
}

variable "archive_url" {
  description = "The s3:// folder for archives."
  type        = string
}

variable "order_views" {
  description = "The views of the orders."
  type        = map(object({ map = string, reduce = string }))
}

variable "order_indexes" {
  description = "Their Mango indexes."
  type        = map(object({ fields = list(string), serves = list(string) }))
}

variable "event_views" {
  description = "The views of each month's events."
  type        = map(object({ map = string, reduce = string }))
}

variable "now" {
  description = "The provider's now."
  type        = string
}
