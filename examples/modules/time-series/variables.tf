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
    condition     = !(contains(keys(var.design_documents), "app") && length(var.views) > 0)
    error_message = "Another variable already fills the design document app. Use only one of the two."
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

variable "partitioned" {
  description = "Whether new databases are partitioned."
  type        = bool
  default     = null
}

variable "shards" {
  description = "The number of shards (q) of each new database. If null, the server decides."
  type        = number
  default     = null
}

variable "name_format" {
  description = "Fits an existing scheme of names, such as {prefix}-{yyyy}{mm}."
  type        = string
  default     = null
}

variable "start" {
  description = "A date from which past periods are created too."
  type        = string
  default     = null
}

variable "hold" {
  description = "Databases that never expire."
  type        = set(string)
  default     = null
}

variable "adopt_existing" {
  description = "Takes over databases that fit the names and already hold documents."
  type        = bool
  default     = null
}

variable "adopt_content" {
  description = "Takes over the design documents, indexes and access list that an import found."
  type        = bool
  default     = null
}

variable "update_scope" {
  description = "all, the default, or current_and_future, which spares past periods a reindex."
  type        = string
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

variable "timeouts" {
  description = "How long a roll or a destroy may take, such as 2h."
  type        = object({ create = optional(string), update = optional(string), delete = optional(string) })
  default     = null
}

variable "now" {
  description = "The provider's now, if that is a fixed time. The check counts min_cover from it."
  type        = string
  default     = null
}
