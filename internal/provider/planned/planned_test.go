package planned

import (
	"strconv"
	"sync"
	"testing"
)

func TestWithoutAServerOnlyAPlannedDatabaseIsKnown(t *testing.T) {
	databases := NewDatabases(nil)
	databases.Add("plain", false)
	databases.Add("partitioned", true)

	for name, want := range map[string]Database{
		"plain":       {Known: true},
		"partitioned": {Known: true, Partitioned: true},
		"other":       {},
		"":            {},
	} {
		if got, err := databases.Find(t.Context(), name); got != want || err != nil {
			t.Errorf("%q gives %+v, with %v", name, got, err)
		}
	}
}

func TestResourcesArePlannedAtOnce(t *testing.T) {
	databases := NewDatabases(nil)
	var resources sync.WaitGroup
	for i := range 10 {
		resources.Go(func() {
			name := strconv.Itoa(i)
			databases.Add(name, true)
			if got, err := databases.Find(t.Context(), name); !got.Partitioned || err != nil {
				t.Errorf("%s gives %+v, with %v", name, got, err)
			}
		})
	}
	resources.Wait()
}
