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

variable "design_documents" {
  description = "More design documents, by name, with the arguments of cloudant_design_document."
  type = map(object({
    views                 = optional(map(object({ map = string, reduce = optional(string) })))
    search_indexes        = optional(map(object({ index = string, analyzer = optional(string) })))
    filters               = optional(map(string))
    lib                   = optional(map(string))
    validate_doc_update   = optional(string)
    partitioned           = optional(bool)
    autoupdate            = optional(bool)
    extra_json            = optional(string)
    json                  = optional(string)
    min_row_ratio         = optional(number)
    allow_changed_results = optional(bool)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = !(contains(keys(var.design_documents), "app") && length(var.views) > 0) && !(contains(keys(var.design_documents), "rules") && var.validator != null)
    error_message = "Another variable already fills the design document app or rules. Use only one of the two."
  }
}

variable "indexes" {
  description = "Mango indexes, by name, with the arguments of cloudant_index."
  type = map(object({
    fields                  = optional(list(string))
    serves                  = optional(list(string))
    direction               = optional(string)
    partial_filter_selector = optional(string)
    partitioned             = optional(bool)
    json                    = optional(string)
    type                    = optional(string)
    field_types             = optional(map(string))
    default_analyzer        = optional(string)
    default_field_enabled   = optional(bool)
    default_field_analyzer  = optional(string)
    index_array_lengths     = optional(bool)
  }))
  default  = {}
  nullable = false
}

variable "security" {
  description = "The access list, with the arguments of cloudant_database_security. If null, access is left alone."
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
  description = "The number of shards (q) of each database. If null, the server decides."
  type        = number
  default     = null
}

variable "rollout" {
  description = "staged, the default, or immediate."
  type        = string
  default     = null
}

variable "min_row_ratio" {
  description = "The share of its rows that a changed view must keep."
  type        = number
  default     = null
}

variable "allow_changed_results" {
  description = "Lets a JavaScript reduce be replaced by one with other results."
  type        = bool
  default     = null
}

variable "exempt" {
  description = "Waivers: each key is a rule's id, and its value is the reason."
  type        = map(string)
  default     = null
}

variable "archive_on_destroy" {
  description = "An s3:// folder. Once this is applied, a destroy archives each database there before it deletes it."
  type        = string
  default     = null

  validation {
    condition     = var.archive_on_destroy == null ? true : startswith(var.archive_on_destroy, "s3://")
    error_message = "Use an s3:// URL. A pipeline's own disk does not outlive the job."
  }
}

variable "restore_from" {
  description = "For a database that is to be created from a backup, its URL, by the database's name."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "timeouts" {
  description = "How long a build, a restore or a destroy may take, such as 2h."
  type        = object({ create = optional(string), update = optional(string), delete = optional(string) })
  default     = null
}
