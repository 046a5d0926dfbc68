# Set TF_VAR_servers and TF_VAR_secrets for two servers with basic authentication.
variables {
  name        = "orders"
  partitioned = true
  security    = { members = { names = ["shop"] } }
  indexes     = { by_total = { fields = ["total"] } }
  design_documents = {
    reports = { views = { totals = { map = "function (doc) { emit(doc.type, doc.total); }", reduce = "_sum" } } }
  }

  secondary_security   = { members = { names = ["standby"] } }
  wait_until_caught_up = true
}

provider "cloudant" {
  alias    = "primary"
  url      = var.servers.primary.url
  username = var.servers.primary.username
  password = var.secrets.primary
}

provider "cloudant" {
  alias    = "secondary"
  url      = var.servers.secondary.url
  username = var.servers.secondary.username
  password = var.secrets.secondary
}

run "both_regions_can_serve_the_application" {
  assert {
    condition     = output.replication == "running" && output.refused == 0
    error_message = "The secondary should be taking every document."
  }

  assert {
    condition     = cloudant_design_document.secondary["reports"].partitioned && cloudant_index.secondary["by_total"].partitioned
    error_message = "The secondary should have the view and the index."
  }

  assert {
    condition     = cloudant_database_security.secondary[0].members.names == toset(["standby"])
    error_message = "The secondary should have its own access list."
  }

  assert {
    condition     = endswith(output.urls.secondary, "/orders") && output.urls.secondary != output.urls.primary
    error_message = "The application should get the URL to fail over to."
  }
}
