variable "prefix" {
  description = "What each database's name starts with."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9_-]*$", var.prefix))
    error_message = "Start the prefix with a lower-case letter, and go on with lower-case letters, digits, _ or -."
  }
}

variable "period" {
  description = "The time that one database covers."
  type        = string
  default     = "month"

  validation {
    condition     = contains(["day", "week", "month", "quarter", "year"], var.period)
    error_message = "Use day, week, month, quarter or year."
  }
}

variable "ahead" {
  description = "How many future periods are created in advance."
  type        = number
  default     = 2

  validation {
    condition     = var.ahead >= 1 && floor(var.ahead) == var.ahead
    error_message = "Create at least one whole period in advance, or writes fail when a period begins."
  }
}

variable "retain" {
  description = "How many past periods stay on the server."
  type        = number
  nullable    = false

  validation {
    condition     = var.retain >= 0 && floor(var.retain) == var.retain
    error_message = "Use a whole number of periods."
  }
}

variable "archive_url" {
  description = "The s3:// folder for expired periods."
  type        = string

  validation {
    condition     = startswith(var.archive_url, "s3://")
    error_message = "Use an s3:// URL. A pipeline's own disk does not outlive the job."
  }
}

variable "min_cover" {
  description = "The check warns when the databases run out sooner than this."
  type        = string
  default     = "24h"

  validation {
    condition     = can(timeadd("2026-01-01T00:00:00Z", var.min_cover))
    error_message = "Use a duration such as 24h."
  }
}

variable "views" {
  description = "The views of _design/app in every database, by name."
  type        = map(object({ map = string, reduce = optional(string) }))
  default     = {}
}

variable "force_destroy" {
  description = "Lets a later destroy delete documents."
  type        = bool
  default     = false
}
