//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestKilledArchiveIsFinished(t *testing.T) {
	for name, step := range map[string]string{
		"create": `^PUT /events_2020_03$`, "fence": `^PUT .*fence$`, "read": `/_changes$`, "upload": `^PUT .*\.gz$`,
		"verify": `^GET .*\.gz$`, "manifest": `^PUT .*\.json$`, "delete": `^DELETE /` + expiring + `$`,
	} {
		t.Run(name, func(t *testing.T) {
			a := newArchiving(t)
			kill := testenv.On(step, testenv.AfterServing(a.KillProvider))
			a.Proxy.Use(kill)
			a.store.Use(kill)
			a.fails("apply")
			a.Proxy.Use()
			a.store.Use()
			a.converge()
			equal(t, a.Databases(), months("2020_02", "2020_03"))
			equal(t, len(a.archives()), 1)
			printed{T: t, Text: a.unzipped(a.archives()[0])}.Has("p:kept")
		})
	}
}
