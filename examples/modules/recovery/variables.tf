variable "before" {
  description = "Restores the account as it was at this time, such as 2026-06-15T08:30:00Z. While it is null, the module does nothing."
  type        = string
}

variable "archive_url" {
  description = "The archive_url of the account's cloudant_backup."
  type        = string
}

variable "account" {
  description = "The lost account's URL. It is needed if the folder has backups of several accounts."
  type        = string
  default     = null
}

variable "databases" {
  description = "The names that your configuration declares with cloudant_database. Give each its restore_from from the output databases."
  type        = set(string)
  default     = []
}

variable "series" {
  description = "A pattern for the members of each series in your configuration, such as events_*. Give each its restore_from from the output series."
  type        = set(string)
  default     = []
}

variable "beside_series" {
  description = "Databases that match a pattern in series, and were no members. The module restores them, and no series deletes them."
  type        = set(string)
  default     = []
}

variable "restore_access_of" {
  description = "Those of your databases whose access list your configuration does not declare. Take each name from its resource. _users has its list restored only if it is named here."
  type        = set(string)
  default     = []
}

variable "also" {
  description = "Databases to restore although they had been deleted by then, and _replicator, whose jobs start at once."
  type        = set(string)
  default     = []
}

variable "skip" {
  description = "Databases not to restore, such as one whose backup cannot be used."
  type        = set(string)
  default     = []
}

variable "allow_public" {
  description = "Restores the access lists that let anyone in. Without it, those databases stay closed."
  type        = bool
  default     = false
}

variable "exempt" {
  description = "Waivers for the databases that the module creates, if the account broke a rule."
  type        = map(string)
  default     = null
}
