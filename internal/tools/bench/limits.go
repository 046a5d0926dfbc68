package main

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-cloudant/internal/testenv"
)

const (
	// The share of the allowance is measured for watchedFor, from this long after the command began.
	watchedFrom = 13 * time.Second
	watchedFor  = 5 * time.Second
	// workSeconds is how much work a run has, at the full allowance. Beside an application it takes twice as long.
	workSeconds = 18
)

// limitedRun is one piece of work behind a meter.
type limitedRun struct {
	work string
	// class is that of the requests which limit it.
	class          string
	config         string
	meter          *testenv.Meter
	hasApplication bool
}

// limits runs a backup, a restore and a migration at Cloudant's distance, and under its limits.
func (b *bench) limits() {
	if !b.startStore() {
		return
	}
	b.underLimits(1, 3)
	b.underLimits(20, 1)
}

// underLimits does several runs at once, as far as they leave the machine idle. Each has a meter of its own.
func (b *bench) underLimits(blocks, atOnce int) {
	defer b.wipe()
	limits := testenv.StandardBlocks(blocks).Limits
	b.do("PUT /read")
	b.check(b.server.FillUpdated(b.ctx, "read", workSeconds*limits["read"]))
	b.do("PUT /written")
	b.check(b.server.FillUpdated(b.ctx, "written", workSeconds*limits["write"]))
	w := b.configured(b.server.URL, backupOf("written"))
	b.terraform(w, "apply")
	url := b.terraform(w, "output", "-raw", "url").output

	var runs []limitedRun
	for variant := range 4 {
		restored := fmt.Sprint("restored_", letters(variant))
		migrated := fmt.Sprint("migrated_", letters(variant))
		b.do("PUT /" + migrated + "?partitioned=true")
		for _, run := range []limitedRun{
			{work: "backup", class: "read", config: backupOf("read")},
			{work: "restore", class: "write", config: restoreOf(restored, url)},
			{work: "migration", class: "write", config: migrationOf("copy", migrated, "written")},
		} {
			run.meter = testenv.StandardBlocks(blocks)
			run.meter.CarriesDebt = variant%2 == 1
			run.hasApplication = variant >= 2
			runs = append(runs, run)
		}
	}

	b.printf("Standard blocks: %d. Targets: alone, 90%% of the allowance; refused, under 10%%; of the application, under 5%%\n", blocks)
	lines := make([]string, len(runs))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, run := range runs {
		own := *b
		w := own.configured(b.server.URL, run.config)
		group.Go(func() error {
			lines[i] = own.runLimited(w, run)
			return own.err
		})
	}
	b.check(group.Wait())
	b.printf("%s", strings.Join(lines, ""))
}

// runLimited returns a line of figures.
func (b *bench) runLimited(w *testenv.Workspace, run limitedRun) string {
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	proxy.Use(asCloudant(run.meter)...)
	w.Env = append(w.Env, b.server.Environment(proxy.URL)...)

	application := func() string { return "" }
	if run.hasApplication {
		stop := run.meter.StartApplication(run.class)
		application = func() string { return fmt.Sprintf(", of the application %.1f%%", 100*stop()) }
	}
	share := make(chan float64, 1)
	time.AfterFunc(watchedFrom, func() { share <- run.meter.ShareOver(run.class, watchedFor) })
	measured := b.terraform(w, "apply")
	besideApplication := application()

	total, denied := run.meter.Counts()
	return fmt.Sprintf("  %-9s debt %-5t %5.1f s, %3.0f%% of the allowance, refused %.1f%%%s\n",
		run.work, run.meter.CarriesDebt, measured.wall.Seconds(), 100*<-share,
		100*float64(denied)/float64(total), besideApplication)
}
