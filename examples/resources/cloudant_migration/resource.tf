data "cloudant_databases" "per_user" {
  prefix = "userdb-"
}

resource "cloudant_database" "users" {
  name        = "users"
  partitioned = true
}

resource "cloudant_migration" "users" {
  name    = "merge-users"
  sources = data.cloudant_databases.per_user.names
  targets = [cloudant_database.users.name]
  phase   = "copy" # then "cutover", then "retire"

  place = <<-JS
    function (doc, source) {
      return { id: source.slice("userdb-".length) + ":" + doc._id };
    }
  JS

  archive_url = "s3://backups/cloudant"
}
