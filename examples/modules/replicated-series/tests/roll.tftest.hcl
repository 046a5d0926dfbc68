# Set TF_VAR_servers and TF_VAR_secrets for two servers with basic authentication.
variables {
  prefix      = "events"
  ahead       = 1
  retain      = 0
  archive_url = "s3://backups/replicated-series"

  wait_until_caught_up = true
}

provider "cloudant" {
  alias    = "primary_in_january"
  url      = var.servers.primary.url
  username = var.servers.primary.username
  password = var.secrets.primary
  now      = "2020-01-15T00:00:00Z"
}

provider "cloudant" {
  alias    = "secondary_in_january"
  url      = var.servers.secondary.url
  username = var.servers.secondary.username
  password = var.secrets.secondary
  now      = "2020-01-15T00:00:00Z"
}

provider "cloudant" {
  alias    = "primary_in_february"
  url      = var.servers.primary.url
  username = var.servers.primary.username
  password = var.secrets.primary
  now      = "2020-02-15T00:00:00Z"
}

provider "cloudant" {
  alias    = "secondary_in_february"
  url      = var.servers.secondary.url
  username = var.servers.secondary.username
  password = var.secrets.secondary
  now      = "2020-02-15T00:00:00Z"
}

run "every_member_is_replicated" {
  providers = {
    cloudant.primary   = cloudant.primary_in_january
    cloudant.secondary = cloudant.secondary_in_january
  }

  assert {
    condition     = output.replications == { events_2020_01 = "running", events_2020_02 = "running" }
    error_message = "January and February should be replicating."
  }

  assert {
    condition     = output.refused == { events_2020_01 = 0, events_2020_02 = 0 }
    error_message = "The secondary should have taken every document."
  }
}

run "replications_follow_the_roll" {
  providers = {
    cloudant.primary   = cloudant.primary_in_february
    cloudant.secondary = cloudant.secondary_in_february
  }

  assert {
    condition     = output.replications == { events_2020_02 = "running", events_2020_03 = "running" }
    error_message = "March should have started, and January stopped."
  }
}
