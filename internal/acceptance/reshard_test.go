package acceptance

import "testing"

func TestSplitShardsAskForAnUpdate(t *testing.T) {
	e := newEstate(t)
	e.config(orders(`shards = 2`)).ok("apply")
	e.withData("orders")
	e.do("POST /_reshard/jobs", `{"type":"split","db":"orders"}`)
	e.eventually("the shards are split", func() bool {
		return e.do("GET /_reshard")["completed"] == 2.0
	})

	e.fails("plan").has("has split the shards", "shards = 4").lacks("force_destroy")
	e.ok("apply", "-refresh-only")
	e.config(orders(`shards = 2`, force)).fails("plan").has("shards = 4")
	e.config(orders(`shards = 4`, force)).ok("apply").has("0 added, 1 changed, 0 destroyed")
	e.ok("destroy")
	equal(t, e.databases(), []string{})
}
