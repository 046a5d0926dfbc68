package ownership

import (
	"testing"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
)

func TestAnAttemptExplainsADatabaseFromTheMomentOfItsRequest(t *testing.T) {
	for _, test := range []struct {
		second    string
		allowance time.Duration
		want      bool
	}{
		{second: "997"},
		{second: "998", want: true},
		{second: "1005", want: true},
		{second: "1006"},
		{second: "997", allowance: time.Minute},
		{second: "1065", allowance: time.Minute, want: true},
		{second: "1066", allowance: time.Minute},
		{second: "0", allowance: time.Minute},
	} {
		attempt := &Attempt{AskedAt: time.Unix(1000, 0), Allowance: test.allowance}
		if got := attempt.Explains(cloudant.Creation{ID: test.second}); got != test.want {
			t.Errorf("second %s, with %s allowed: got %t", test.second, test.allowance, got)
		}
	}
}

func TestAnAttemptThatSawItsDatabaseExplainsNoOther(t *testing.T) {
	made := cloudant.Creation{ID: "1000", Node: "n1", File: "abc"}
	attempt := &Attempt{AskedAt: time.Unix(1000, 0), Made: &made}
	for creation, want := range map[cloudant.Creation]bool{
		made:                                  true,
		{ID: "1000", Node: "n2", File: "def"}: true,
		{ID: "1000", Node: "n1", File: "def"}: false,
		{ID: "1001"}:                          false,
	} {
		if got := attempt.Explains(creation); got != want {
			t.Errorf("%+v: got %t", creation, got)
		}
	}
}

func TestAMissingOrEmptyAttemptExplainsNothing(t *testing.T) {
	for _, attempt := range []*Attempt{nil, {}} {
		for _, id := range []string{"", "0", "1000"} {
			if attempt.Explains(cloudant.Creation{ID: id}) {
				t.Errorf("%+v explains the creation %q", attempt, id)
			}
		}
	}
}

func TestWithNoIDOnlyTheSameFileIsExplained(t *testing.T) {
	made := cloudant.Creation{ID: "0", Node: "n1", File: "abc"}
	for creation, want := range map[cloudant.Creation]bool{
		made:                               true,
		{ID: "0", Node: "n2", File: "def"}: false,
		{ID: "0"}:                          false,
	} {
		if got := (&Attempt{Made: &made}).Explains(creation); got != want {
			t.Errorf("%+v: got %t", creation, got)
		}
	}
}
