variable "name" {
  description = "The partitioned database to create."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9_-]{0,57}$", var.name))
    error_message = "Use up to 58 lower-case letters, digits, _ or -, and start with a letter."
  }
}

variable "source_prefix" {
  description = "How the sources' names start. The rest of each name becomes its partition key."
  type        = string

  validation {
    condition     = length(var.source_prefix) > 0
    error_message = "An empty prefix would merge every database of the account. Give one, such as userdb-."
  }
}

variable "except" {
  description = "Databases with that prefix to leave alone."
  type        = list(string)
  default     = []
}

variable "phase" {
  description = "copy, then cutover, then retire."
  type        = string
  default     = "copy"
}

variable "archive_url" {
  description = "Where retire archives the sources."
  type        = string
  default     = null
}

variable "skip_late_writes" {
  description = "Documents, as source:id, whose writes after the cutover are not copied."
  type        = set(string)
  default     = null
}

variable "allow_changed_access" {
  description = "Lets a single source be cut over although none of its users may use the merged database."
  type        = bool
  default     = null
}

variable "force_destroy" {
  description = "Lets a later destroy delete the merged documents."
  type        = bool
  default     = false
}
