//go:build slow

package removal

import (
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv/archivetest"
)

func TestCouchrestoreReadsOurArchives(t *testing.T) {
	for name, options := range map[string][]string{"plain": nil, "attachments": {"--attachments"}} {
		t.Run(name, func(t *testing.T) {
			s := onOneNode(t)
			target := s.orders()
			s.Do("PUT /orders/_design/reports", `{"views":{"totals":{"map":"function (doc) { emit(doc.type, 1); }"}}}`)
			if options != nil {
				archivetest.Plant(s.Account, "orders")
			}
			before := archivetest.Everything(s.Account, "orders")
			s.mustExpire(target)
			s.Do("PUT /copy")
			file := strings.NewReader(s.Unzipped(s.Archives()[0]))
			// One request at a time keeps the validator, which is last in the file, from overtaking the data.
			archivetest.Couchbackup(s.Account, "couchrestore", "copy", file, append(options, "--parallelism", "1")...)
			equal(t, archivetest.Everything(s.Account, "copy"), before)
		})
	}
}
