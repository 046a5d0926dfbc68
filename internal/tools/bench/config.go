package main

import (
	"fmt"

	"terraform-provider-cloudant/internal/testenv"
)

const views = `{ totals = { map = "function (doc) { emit(doc.type, doc.total); }", reduce = "_sum" } }`

// member is the database that archivedSeries makes in january, and expires in february.
const (
	member   = "events_2020_01"
	january  = "2020-01-15T00:00:00Z"
	february = "2020-02-15T00:00:00Z"
)

func databases(count int) string {
	return fmt.Sprintf(`
resource "cloudant_database" "shop" {
  count = %d
  name  = "shop_${count.index}"
}`, count)
}

func designDocuments(count int) string {
	return fmt.Sprintf(`
resource "cloudant_design_document" "reports" {
  count    = %d
  database = cloudant_database.shop[count.index].name
  name     = "reports"
  views    = %s
}`, count, views)
}

// dailySeries has a design document, and one further attribute, which may be empty.
func dailySeries(members int, attribute string) string {
	return fmt.Sprintf(`
resource "cloudant_database_series" "days" {
  prefix           = "days"
  period           = "day"
  ahead            = %d
  retain           = 0
  on_expiry        = "delete"
  design_documents = { reports = { views = %s } }
  %s
}`, members-1, views, attribute)
}

func archivedSeries(now, folder string) string {
	return fmt.Sprintf(`
provider "cloudant" { now = %q }

resource "cloudant_database_series" "events" {
  prefix      = "events"
  period      = "month"
  retain      = 0
  on_expiry   = "archive"
  archive_url = %q
}`, now, folder)
}

func restoredFrom(folder string) string {
	return fmt.Sprintf(`
data "cloudant_archives" "all" { url = %q }

resource "cloudant_database" "copy" {
  name         = "copy"
  restore_from = data.cloudant_archives.all.archives[0].url
}`, folder)
}

func backupOf(database string) string {
	return fmt.Sprintf(`
resource "cloudant_backup" "once" {
  database    = %q
  archive_url = "s3://%s/once"
}
output "url" { value = cloudant_backup.once.url }
`, database, testenv.Bucket)
}

func restoreOf(database, url string) string {
	return fmt.Sprintf(`
resource "cloudant_database" "copy" {
  name         = %q
  restore_from = %q
}`, database, url)
}
