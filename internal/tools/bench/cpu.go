package main

import (
	"fmt"

	"terraform-provider-cloudant/internal/testenv"
)

const smallDesigns = 500

// planCPU sets the CPU time of a plan beside that of version 0.1.0, since it differs more between machines than between versions.
func (b *bench) planCPU() {
	defer b.wipe()
	released, err := testenv.Release010.NewCLI(b.ctx, b.folder)
	if err != nil {
		b.check(err)
		return
	}
	proxy := testenv.NewProxy(b.server.URL)
	defer proxy.Close()
	environment := b.server.Environment(proxy.URL)

	before := b.workspaceOf(released, environment)
	b.configure(before, oneFullDatabase("before"))
	b.terraform(before, "apply")
	now := b.workspace(environment)
	b.configure(now, oneFullDatabase("now"))
	b.terraform(now, "apply")

	var plansBefore, plansNow []cost
	for range repeats {
		plansBefore = append(plansBefore, b.emptyPlan(proxy, before))
		plansNow = append(plansNow, b.emptyPlan(proxy, now))
	}
	b.report(fmt.Sprintf("Plan %d design documents in one database", smallDesigns), median(plansNow))
	b.report("  the same with version 0.1.0", median(plansBefore))
	b.reportRatio("ratio of CPU time (target: toward 0.5)", median(plansNow).cpu, median(plansBefore).cpu)
}

func oneFullDatabase(name string) string {
	return fmt.Sprintf(`
resource "cloudant_database" "shop" {
  name = %q
}

resource "cloudant_design_document" "reports" {
  count    = %d
  database = cloudant_database.shop.name
  name     = "reports_${count.index}"
  views    = %s
}`, name, smallDesigns, views)
}
