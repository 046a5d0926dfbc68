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

run "the_first_plan_passes_the_check" {
  command = plan

  providers = { cloudant = cloudant.nightly }

  assert {
    condition     = output.strftime_pattern == "readings_%Y_%m"
    error_message = "The application should get its pattern before there is a database."
  }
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

  assert {
    condition     = cloudant_database_series.this.uncovered_since == "2020-04-01T00:00:00Z"
    error_message = "The series should say since when it had no database."
  }
}

run "the_nightly_job_archives_the_old_months" {
  providers = { cloudant = cloudant.nightly }

  assert {
    condition     = length(output.databases) == 3 && output.databases[0] == output.current
    error_message = "Only this month and the two after it should be left."
  }

  assert {
    condition = provider::cloudant::view_rows(cloudant_database_series.this.design_documents.app.views.by_sensor, [
      { sensor = "attic", value = 21 },
      { sensor = "attic", value = 19 },
    ]) == [{ key = "attic", value = { sum = 40, count = 2, min = 19, max = 21, sumsqr = 802 } }]
    error_message = "Each month should have the statistics of each sensor."
  }
}
