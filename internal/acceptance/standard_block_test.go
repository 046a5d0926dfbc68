//go:build slow

package acceptance

import (
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

func TestStandardBlock(t *testing.T) { livesWithin(t, testenv.StandardBlock(), 200) }
