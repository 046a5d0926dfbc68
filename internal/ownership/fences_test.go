package ownership

import (
	"slices"
	"testing"
)

func expectFences(t *testing.T, account string, want ...string) {
	t.Helper()
	got := NotedFences(account)
	slices.Sort(got)
	if !slices.Equal(got, want) {
		t.Errorf("%s has the fences %q, want %q", account, got, want)
	}
}

func TestAFenceIsNotedUntilItIsForgotten(t *testing.T) {
	useCache(t, t.TempDir())
	expectFences(t, "account")

	for _, database := range []string{"orders", "orders", "logs/2024"} {
		NoteFence(t.Context(), "account", database)
	}
	expectFences(t, "account", "logs/2024", "orders")

	ForgetFence("account", "orders")
	ForgetFence("account", "never fenced")
	expectFences(t, "account", "logs/2024")
}

func TestAFenceNoteBelongsToOneAccountAndOneDirectory(t *testing.T) {
	useCache(t, t.TempDir())
	NoteFence(t.Context(), "first", "orders")
	NoteFence(t.Context(), "second", "logs")
	// The journal shares the folder.
	new(Journal).Entry("first").Record(t.Context(), sampleAttempt())
	ForgetFence("second", "orders")
	expectFences(t, "first", "orders")
	expectFences(t, "second", "logs")

	t.Chdir(t.TempDir())
	expectFences(t, "first")
}
