variable "databases" {
  description = "The databases whose newest backups are tried."
  type        = list(string)
}

variable "archive_url" {
  description = "The archive_url of their cloudant_backup."
  type        = string
}

variable "every" {
  description = "day, week or month. The first apply of each, by UTC, runs the drill. A week starts on Monday."
  type        = string
  default     = "week"

  validation {
    condition     = contains(["day", "week", "month"], var.every)
    error_message = "Use day, week or month."
  }
}

variable "now" {
  description = "The time to go by, for tests. If null, it is the plan's."
  type        = string
  default     = null
}
