terraform {
  required_version = ">= 1.11"

  required_providers {
    cloudant = {
      source  = "terraform.local/local/cloudant"
      version = "~> 0.3"
    }
  }
}

provider "cloudant" {
  url     = "https://example.cloudantnosqldb.appdomain.cloud"
  api_key = var.api_key

  # With this, even the first plan of a series shows its names.
  now = plantimestamp()
}

variable "api_key" {
  type      = string
  sensitive = true
}
