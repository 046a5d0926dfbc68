# These runs need no server.
mock_provider "cloudant" {}

variables {
  prefix      = "readings"
  retain      = 12
  archive_url = "s3://backups/time-series"
  hold        = ["readings_2020_01"]
  indexes     = { by_sensor = { fields = ["sensor"] } }
}

run "a_plan" {
  command = plan

  assert {
    condition     = cloudant_database_series.this.hold == toset(["readings_2020_01"])
    error_message = "The series should have the hold."
  }
}

run "an_apply" {
  assert {
    condition     = cloudant_database_series.this.indexes.by_sensor.fields == tolist(["sensor"])
    error_message = "The series should have the index."
  }
}
