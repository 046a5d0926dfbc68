package ownership

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/cloudant"
)

func TestUnchangedLeavesOutWhatIsGoneOrWasMadeAgain(t *testing.T) {
	first := cloudant.Creation{ID: "100", Node: "n1", File: "abc"}
	seen := Sighting{Databases: map[string]cloudant.Creation{
		"same":           first,
		"another node":   first,
		"another file":   first,
		"another second": first,
		"gone":           first,
	}}
	got := unchanged(seen, map[string]cloudant.Creation{
		"same":           first,
		"another node":   {ID: "100", Node: "n2", File: "def"},
		"another file":   {ID: "100", Node: "n1", File: "def"},
		"another second": {ID: "101"},
	})
	if !slices.Equal(got, []string{"another node", "same"}) {
		t.Errorf("got %q", got)
	}
}

// The account has no client in the next two tests, so a request would panic.

func TestNamesAloneDoNotShowThatAnotherURLIsTheSameAccount(t *testing.T) {
	for name, test := range map[string]struct {
		seen    string
		present map[string]cloudant.Creation
	}{
		"gone":    {seen: "100"},
		"another": {seen: "100", present: map[string]cloudant.Creation{"orders": {ID: "101"}}},
		"undated": {seen: "0", present: map[string]cloudant.Creation{"orders": {ID: "0"}}},
	} {
		account := NewAccount(nil)
		seen := Sighting{Databases: map[string]cloudant.Creation{"orders": {ID: test.seen}}}
		same, err := account.isOtherURL(t.Context(), seen, test.present)
		if same || err != nil {
			t.Errorf("%s: got %t, %v", name, same, err)
		}
		// Another resource's database may still show it.
		if _, known := account.verdict(seen); known {
			t.Errorf("%s: the verdict was kept", name)
		}
	}
}

func TestAnUnchangedDatabaseSettlesItsOwnURLAndServer(t *testing.T) {
	account := NewAccount(nil)
	seen := Sighting{
		URL:       "https://a.example",
		Server:    "one",
		Databases: map[string]cloudant.Creation{"orders": {ID: "100"}},
	}
	same, err := account.isSameServer(t.Context(), seen, seen.Databases)
	if !same || err != nil {
		t.Fatalf("got %t, %v", same, err)
	}
	for from, want := range map[origin]bool{
		{url: "https://a.example", server: "one"}: true,
		{url: "https://a.example", server: "two"}: false,
		{url: "https://b.example", server: "one"}: false,
	} {
		same, known := account.verdict(Sighting{URL: from.url, Server: from.server})
		if same != want || known != want {
			t.Errorf("%+v: same is %t, and known is %t", from, same, known)
		}
	}
}

func TestOtherAccountErrorTellsANewURLFromANewServer(t *testing.T) {
	for now, want := range map[string]string{
		"https://a.example": "another server than the one that now answers at https://a.example",
		"https://b.example": "at https://a.example, and the provider now reaches another, at https://b.",
	} {
		err := &OtherAccountError{Seen: "https://a.example", Now: now}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("got %q, want %q", err, want)
		}
	}
}

// Private state outlives a release.
func TestASightingKeepsItsFormat(t *testing.T) {
	const want = `{"url":"https://a.example","server":"one","databases":{"orders":{"id":"100"}}}`
	got, err := json.Marshal(Sighting{
		URL:       "https://a.example",
		Server:    "one",
		Databases: map[string]cloudant.Creation{"orders": {ID: "100"}},
	})
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}
