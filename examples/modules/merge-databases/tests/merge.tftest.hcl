variables {
  name          = "users"
  source_prefix = "userdb-"
  force_destroy = true
}

run "two_users_have_a_database_each" {
  module {
    source = "./tests/users"
  }
}

run "each_gets_a_partition" {
  assert {
    condition     = [for partition in output.largest_partitions : partition.key] == ["ann", "bob"]
    error_message = "Each user's settings should be in a partition of their own."
  }
}

run "the_cutover_has_every_document" {
  variables {
    phase = "cutover"
  }

  assert {
    condition     = output.copied == 2
    error_message = "Both documents should have been copied."
  }
}
