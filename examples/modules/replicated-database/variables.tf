variable "name" {
  description = "The database's name in both regions."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9_-]*$", var.name))
    error_message = "Start the name with a lower-case letter, and go on with lower-case letters, digits, _ or -."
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

variable "partitioned" {
  description = "Whether ids have the form partition:id."
  type        = bool
  default     = null
}

variable "shards" {
  description = "The number of shards (q) of each database. If null, the server decides."
  type        = number
  default     = null
}

variable "design_documents" {
  description = "Design documents, by name, with the arguments of cloudant_design_document."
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

variable "secondary_security" {
  description = "The secondary's access list, if it is not the same as security."
  type = object({
    admins            = optional(object({ names = optional(set(string)), roles = optional(set(string)) }))
    members           = optional(object({ names = optional(set(string)), roles = optional(set(string)) }))
    cloudant          = optional(map(set(string)))
    couchdb_auth_only = optional(bool)
    allow_public      = optional(bool)
  })
  default = null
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

variable "restore_from" {
  description = "A backup from which to create the primary."
  type        = string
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

variable "force_destroy" {
  description = "Lets a later destroy delete documents."
  type        = bool
  default     = false
}

variable "timeouts" {
  description = "How long a build, a restore, catching up or a destroy may take, such as 2h."
  type        = object({ create = optional(string), update = optional(string), delete = optional(string) })
  default     = null
}
