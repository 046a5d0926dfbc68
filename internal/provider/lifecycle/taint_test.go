package lifecycle

import (
	"context"
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateState stands in for the framework's, which only the framework can make.
type privateState map[string][]byte

func (s privateState) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return s[key], nil
}

func (s privateState) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	s[key] = value
	return nil
}

func callOn(database string, state privateState) call {
	return call{
		object: Object{Lock: DatabaseLock(database)},
		prior:  state,
		next:   state,
		diags:  &diag.Diagnostics{},
	}
}

// recordedState is given as stored, since a later release must still read it.
func recordedState() privateState {
	return privateState{
		"since":    []byte(`"1970-01-01T00:16:40Z"`),
		"sighting": []byte(`{"url":"https://a.example"}`),
	}
}

func TestOwnershipStartsOnlyOnce(t *testing.T) {
	if got := startOwnership(t.Context(), callOn("orders", recordedState())); got.Unix() != 1000 {
		t.Errorf("a recorded start moved to %s", got)
	}
	c := callOn("orders", privateState{})
	started := startOwnership(t.Context(), c)
	if got := priorOwner(t.Context(), c).Since; got.IsZero() || !got.Equal(started) {
		t.Errorf("the next call reads %s, want %s", got, started)
	}
}

func TestThePlanOfATaintedResourceGetsWhatItsRefreshKnew(t *testing.T) {
	var r refreshed
	r.remember(t.Context(), callOn("orders", recordedState()), false)
	for database, want := range map[string]privateState{
		"orders": recordedState(),
		"other":  {},
	} {
		got := privateState{}
		seen := r.passOn(t.Context(), callOn(database, got))
		if !reflect.DeepEqual(got, want) || (seen != nil) != (len(want) > 0) {
			t.Errorf("%s gets %s, and the sighting %+v", database, got, seen)
		}
	}
}

func TestAnUnknownObjectIsTakenForForeignOnceAnyIs(t *testing.T) {
	var r refreshed
	r.remember(t.Context(), callOn("orders", recordedState()), true)
	c := callOn("renamed", privateState{})
	if seen := r.passOn(t.Context(), c); seen != nil {
		t.Errorf("the plan, which may be a real create, is held to %+v", seen)
	}
	if seen := priorSighting(t.Context(), c); seen == nil || seen.URL != "https://a.example" {
		t.Errorf("a delete would get %+v", seen)
	}
}
