package acceptance

import "testing"

func TestSplitShardsAskForAnUpdate(t *testing.T) {
	e := newEstate(t)
	e.config(orders(`shards = 2`)).ok("apply")
	e.WithData("orders")
	e.Do("POST /_reshard/jobs", `{"type":"split","db":"orders"}`)
	e.Eventually("the shards are split", func() bool {
		return e.Do("GET /_reshard")["completed"] == 2.0
	})

	e.fails("plan").Has("has split the shards", "shards = 4").Lacks("force_destroy")
	e.ok("apply", "-refresh-only")
	e.config(orders(`shards = 2`, force)).fails("plan").Has("shards = 4")
	e.config(orders(`shards = 4`, force)).ok("apply").Has("0 added, 1 changed, 0 destroyed")
	e.ok("destroy")
	equal(t, e.Databases(), []string{})
}
