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

variable "transform" {
  description = "A function that rewrites the documents, such as the ids that they hold of each other. It must give each its partition."
  type        = string
  default     = null
}

variable "resolve_conflicts" {
  description = "Writes one revision for a document that has conflicts."
  type        = bool
  default     = null
}

variable "attachments_url" {
  description = "An s3:// folder to move attachments to."
  type        = string
  default     = null
}

variable "attachments_field" {
  description = "The field in which a document then lists them. If null, it is files."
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

variable "security" {
  description = "The merged database's access list, with the arguments of cloudant_database_security. If null, access is left alone."
  type = object({
    admins            = optional(object({ names = optional(set(string)), roles = optional(set(string)) }))
    members           = optional(object({ names = optional(set(string)), roles = optional(set(string)) }))
    cloudant          = optional(map(set(string)))
    couchdb_auth_only = optional(bool)
    allow_public      = optional(bool)
  })
  default = null
}

variable "shards" {
  description = "The number of shards (q) of the merged database. If null, the server decides."
  type        = number
  default     = null
}

variable "exempt" {
  description = "Waivers: each key is a rule's id, and its value is the reason."
  type        = map(string)
  default     = null
}

variable "archive_on_destroy" {
  description = "An s3:// folder. Once this is applied, a destroy archives the merged database there before it deletes it."
  type        = string
  default     = null

  validation {
    condition     = var.archive_on_destroy == null ? true : startswith(var.archive_on_destroy, "s3://")
    error_message = "Use an s3:// URL. A pipeline's own disk does not outlive the job."
  }
}

variable "timeouts" {
  description = "How long a phase may take, such as 2h."
  type        = object({ create = optional(string), update = optional(string), delete = optional(string) })
  default     = null
}
