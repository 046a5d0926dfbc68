//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestLitePlan(t *testing.T) { livesWithin(t, testenv.LitePlan(), 20) }
