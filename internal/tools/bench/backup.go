package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	backedUp = "orders"
	// changes is how many documents are edited between two backups.
	changes = 100
)

// backup sets an incremental beside a full backup of the same database.
func (b *bench) backup() {
	if !b.startStore() {
		return
	}
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	defer b.wipe()

	b.do("PUT /" + backedUp)
	b.check(b.server.Fill(b.ctx, backedUp, b.documents))
	w := b.workspace(slices.Concat(b.server.Environment(proxy.URL), b.store.Environment(b.store.URL)))

	var fulls, incrementals, idles []cost
	for round := range repeats {
		b.configure(w, dailyBackup(2*round, false))
		fulls = append(fulls, b.through(proxy, w, "apply", "-json"))
		b.editDocuments()
		b.configure(w, dailyBackup(2*round+1, true))
		incrementals = append(incrementals, b.through(proxy, w, "apply", "-json"))
		idles = append(idles, b.through(proxy, w, "apply", "-json"))
	}
	full := median(fulls)
	incremental := median(incrementals)
	if !strings.Contains(incremental.output, ".incremental-") {
		b.check(errors.New("the apply did not take an incremental"))
	}

	b.report(fmt.Sprintf("Back up %d documents to S3", b.documents), full)
	b.report(fmt.Sprintf("  an incremental after %d changes", changes), incremental)
	b.report("  an apply that takes no backup", median(idles))
	b.printf("  requests to the database (target: at most 10): %d\n", countToDatabase(incremental))
	fullTime := b.medianBackupTime(fulls)
	incrementalTime := b.medianBackupTime(incrementals)
	b.printf("  the backups themselves: %.3f s and %.3f s\n", fullTime.Seconds(), incrementalTime.Seconds())
	b.printf("  their ratio (target: under 0.05): %.3f\n", incrementalTime.Seconds()/fullTime.Seconds())
	b.reportRatio("ratio of the whole applies", incremental.wall, full.wall)
}

func dailyBackup(day int, incremental bool) string {
	return fmt.Sprintf(`
resource "cloudant_backup" "orders" {
  database    = %q
  archive_url = "s3://%s/backup"
  triggers    = { day = %d }
  incremental = %t
  keep_days   = 35
}
output "url" { value = cloudant_backup.orders.url }
`, backedUp, testenv.Bucket, day, incremental)
}

// editDocuments gives some documents a new revision.
func (b *bench) editDocuments() {
	var page struct {
		Rows []struct{ Doc json.RawMessage }
	}
	request := fmt.Sprintf("GET /%s/_all_docs?include_docs=true&limit=%d", backedUp, changes)
	b.check(b.server.Do(b.ctx, request, nil, &page))
	var edits struct {
		Docs []json.RawMessage `json:"docs"`
	}
	for _, row := range page.Rows {
		edits.Docs = append(edits.Docs, row.Doc)
	}
	body, err := json.Marshal(edits)
	b.check(err)
	b.check(b.server.Do(b.ctx, "POST /"+backedUp+"/_bulk_docs", body, nil))
}

func countToDatabase(measured cost) int {
	count := 0
	for _, request := range measured.requests {
		if strings.Contains(request, " /"+backedUp) {
			count++
		}
	}
	return count
}

// medianBackupTime leaves out the CLI's start and its plan, by the times that apply -json gives the resource.
func (b *bench) medianBackupTime(applies []cost) time.Duration {
	var spans []cost
	for _, apply := range applies {
		times := map[string]time.Time{}
		for line := range strings.Lines(apply.output) {
			var event struct {
				Type string    `json:"type"`
				At   time.Time `json:"@timestamp"`
			}
			b.check(json.Unmarshal([]byte(line), &event))
			times[event.Type] = event.At
		}
		spans = append(spans, cost{wall: times["apply_complete"].Sub(times["apply_start"])})
	}
	return median(spans).wall
}
