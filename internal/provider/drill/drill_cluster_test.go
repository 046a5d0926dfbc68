//go:build slow

package drill_test

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
	"terraform-provider-cloudant/internal/testenv/archivetest"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func TestClusterDrillCountsWhatALaggingCopyLacks(t *testing.T) {
	t.Parallel()
	cluster := testenv.ThreeNodes(t)
	s := siteOn(t, cluster.CouchDB)
	application := archivetest.NewWriter(cluster, s.Account, s.folder)
	application.CatchUp()
	s.Full()

	application.Lag(0, func() { application.Insert("orders", 20) })
	s.Incremental()
	result, err := s.drill().Run(t.Context())
	expect.NoError(t, err)
	expect.Equal(t, result.Copy.Documents, 21)

	application.CatchUp()
	expect.Equal(t, s.Databases(), []string{"orders"})
}
