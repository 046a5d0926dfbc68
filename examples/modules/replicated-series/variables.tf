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

variable "servers" {
  description = "How the secondary's replicator reaches each server. Leave username out for IAM."
  type = object({
    primary   = object({ url = string, username = optional(string) })
    secondary = object({ url = string, username = optional(string) })
  })

  validation {
    condition     = var.servers.primary.url != var.servers.secondary.url
    error_message = "The two regions need different URLs."
  }
}

variable "secrets" {
  description = "For each server, the user's password, or else an IAM API key."
  type        = object({ primary = string, secondary = string })
  ephemeral   = true
  sensitive   = true
}

variable "views" {
  description = "The views of _design/app in every database, by name."
  type        = map(object({ map = string, reduce = optional(string) }))
  default     = {}
}

variable "wait_until_caught_up" {
  description = "Makes apply wait until the secondary has all that the primary has."
  type        = bool
  default     = false
}

variable "replicate_back" {
  description = "Also replicates from the secondary to the primary, and waits for that to catch up. Set it to fail back."
  type        = bool
  default     = false
}

variable "force_destroy" {
  description = "Lets a later destroy delete documents."
  type        = bool
  default     = false
}
