terraform {
  required_version = ">= 1.11"

  required_providers {
    cloudant = {
      source  = "terraform.local/local/cloudant"
      version = "~> 0.3"
    }
  }
}
