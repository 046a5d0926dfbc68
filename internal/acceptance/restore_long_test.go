//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func TestLongAnAttachmentLargerThanALineIsKept(t *testing.T) {
	a := newArchiving(t)
	a.Do("PUT /"+expiring+"/film/reel", string(archivetest.Noise(51<<20, 0)))
	digest := func(database string) any {
		return a.Do("GET /" + database + "/film")["_attachments"]
	}
	before := digest(expiring)
	a.setenv(memoryCap).ok("apply")
	a.config(a.series(), a.restoredFrom("copy", a.archives()[0])).ok("apply")
	equal(t, digest("copy"), before)
}
