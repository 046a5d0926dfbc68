package acceptance

import (
	"context"
	"sync"
	"time"

	"terraform-provider-cloudant/internal/testenv"
)

// chaos is an estate on a cluster, whose provider is now and then killed, or finds its token expired.
type chaos struct {
	clustered
	*testenv.Chaos
	iam *testenv.IAM
}

func (c *chaos) databaseFaults() testenv.Layer {
	return c.DatabaseFaults(c.KillProvider, testenv.First(c.iam.Expire))
}

func (c *chaos) storeFaults() testenv.Layer {
	return c.Sometimes(c.KillProvider, testenv.NetworkFaults()...)
}

// keepWriting plays the application, which adds and updates documents until stop is called.
func (c *chaos) keepWriting(databases []string) (stop func()) {
	ctx, cancel := context.WithCancel(c.T.Context())
	var writer sync.WaitGroup
	writer.Go(func() {
		last := map[string]revision{}
		for ctx.Err() == nil {
			for _, database := range databases {
				documents := []object{{"type": "order", "total": 1}}
				if old, ok := last[database]; ok {
					documents = append(documents, object{"_id": old.ID, "_rev": old.Rev, "type": "order", "total": 2})
				}
				// A write that fails was not acknowledged, so it may be lost.
				if stored, _ := c.tryWrite(database, documents); len(stored) > 0 {
					last[database] = stored[0]
				}
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
	return func() {
		cancel()
		writer.Wait()
	}
}

// writeInFlight is WriteInFlight for a write that must not be lost once it is acknowledged.
func (c *chaos) writeInFlight(database string, to revision) (layer testenv.Layer, finish func() revision) {
	c.T.Helper()
	layer, land := c.WriteInFlight(database, testenv.Acknowledgement{ID: to.ID, Rev: to.Rev})
	return layer, sync.OnceValue(func() revision {
		stored := revision{ID: to.ID, Rev: land().Rev}
		if stored.Rev != "" {
			c.written.add(database, stored)
		}
		return stored
	})
}
