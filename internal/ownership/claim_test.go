package ownership

import (
	"encoding/json"
	"testing"
	"time"
)

// A predecessor must find the claim that another release made.
func TestAClaimKeepsItsNameAndFormat(t *testing.T) {
	owner := Owner{Subject: "security", Since: time.Unix(1000, 5).UTC()}
	if got := owner.noteName(); got != "terraform-owner-5d2d3ceb7abe5523" {
		t.Errorf("it is named %s", got)
	}
	const want = `{"subject":"security","since":"1970-01-01T00:16:40.000000005Z"}`
	got, err := json.Marshal(claim(owner))
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAnOwnerWithoutASubjectOrATimeHasNoSuccessor(t *testing.T) {
	for _, owner := range []Owner{{Subject: "security"}, {Since: time.Unix(1000, 0)}} {
		// With no client, a request would panic.
		successor, err := owner.Successor(t.Context(), nil, "orders")
		if successor != nil || err != nil {
			t.Errorf("%+v gives %+v, %v", owner, successor, err)
		}
	}
}
