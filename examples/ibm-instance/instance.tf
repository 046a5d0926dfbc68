terraform {
  required_providers {
    ibm      = { source = "IBM-Cloud/ibm" }
    cloudant = { source = "terraform.local/local/cloudant" }
  }
}

resource "ibm_cloudant" "shop" {
  name     = "shop"
  location = "eu-gb"
  plan     = "standard"
}

resource "ibm_resource_key" "terraform" {
  name                 = "terraform"
  role                 = "Manager"
  resource_instance_id = ibm_cloudant.shop.id
}

locals {
  credentials = ibm_resource_key.terraform.credentials
}
