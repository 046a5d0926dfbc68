variable "servers" {
  description = "The two accounts. Leave username out for IAM."
  type = object({
    primary   = object({ url = string, username = optional(string) })
    secondary = object({ url = string, username = optional(string) })
  })
}

variable "secrets" {
  description = "For each account, the user's password, or else an IAM API key."
  type        = object({ primary = string, secondary = string })
  ephemeral   = true
  sensitive   = true
}

variable "archive_url" {
  description = "The s3:// folder for archives and backups."
  type        = string
}

variable "expire" {
  description = "Only the nightly job sets this."
  type        = bool
  default     = false
}

variable "primary_offline" {
  description = "Set this while the primary account is down."
  type        = bool
  default     = false
}

variable "replicate_back" {
  description = "Set this once it is back, to bring it what it missed."
  type        = bool
  default     = false
}

variable "now" {
  description = "A past time at which to rehearse a night, in RFC 3339."
  type        = string
  default     = null
}
