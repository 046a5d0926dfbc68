variable "name" {
  description = "The database's name, or the start of each shard's."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9_-]*$", var.name))
    error_message = "Start the name with a lower-case letter, and go on with lower-case letters, digits, _ or -."
  }
}

variable "shard_count" {
  description = "Spreads tenants over this many databases. It cannot change once there is data. If null, there is one database."
  type        = number
  default     = null

  validation {
    condition     = var.shard_count == null ? true : contains(range(2, 65), var.shard_count)
    error_message = "Use a whole number from 2 to 64, or null for one database."
  }
}

variable "tenants" {
  description = "Tenant ids to look up in the output database_of."
  type        = set(string)
  default     = []
}

variable "views" {
  description = "The views of _design/app in every database, by name."
  type        = map(object({ map = string, reduce = optional(string) }))
  default     = {}
}

variable "validator" {
  description = "A validate_doc_update function for every database, such as one that keeps each user to a tenant's partition."
  type        = string
  default     = null
}

variable "force_destroy" {
  description = "Lets a later destroy delete documents."
  type        = bool
  default     = false
}
