variables {
  prefix      = "readings"
  retain      = 1
  archive_url = "s3://backups/time-series"
  views       = { by_sensor = { map = "function (doc) { emit(doc.sensor, doc.value); }", reduce = "_stats" } }
}

provider "cloudant" {
  alias = "long_ago"
  now   = "2020-01-15T00:00:00Z"
}

provider "cloudant" {
  alias  = "pull_request"
  expire = false
}

provider "cloudant" {
  alias = "nightly"
}

run "the_check_notices_a_series_that_has_run_out" {
  providers = { cloudant = cloudant.long_ago }

  assert {
    condition     = output.covered_until == "2020-04-01T00:00:00Z"
    error_message = "January and two more months should be covered."
  }

  expect_failures = [check.cover]
}

run "a_pull_request_extends_it_and_expires_nothing" {
  providers = { cloudant = cloudant.pull_request }

  assert {
    condition     = length(output.databases) == 6 && output.databases[0] == "readings_2020_01"
    error_message = "The old months should still be there, beside the new ones."
  }
}

run "the_nightly_job_archives_the_old_months" {
  providers = { cloudant = cloudant.nightly }

  assert {
    condition     = length(output.databases) == 3 && output.databases[0] == output.current
    error_message = "Only this month and the two after it should be left."
  }
}
