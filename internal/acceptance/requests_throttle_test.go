//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLitePlan(t *testing.T) {
	testenv.WatchForRaces(t)
	livesWithin(t, testenv.LitePlan(), 20)
}

func TestStandardBlock(t *testing.T) { livesWithin(t, testenv.StandardBlock(), 200) }
