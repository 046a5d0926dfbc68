package series

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/provider/private"
	"terraform-provider-cloudant/internal/series"
)

// observationKey passes what a refresh or an apply saw on to the next plan.
const observationKey private.Key[observation] = "observation"

type observation struct {
	series.Observation
	// Verified holds the stamps of the members that were found in order.
	Verified map[string]string `json:"verified,omitempty"`
	// Unbuilt labels the indexes that each member lacks.
	Unbuilt map[string][]string `json:"unbuilt,omitempty"`
}

// observe reads the clocks.
func (r *seriesResource) observe(period series.Period) observation {
	return observation{Observation: series.Observe(period, r.clock.Now(), time.Now(), r.expire)}
}

// lastObservation returns what was seen last. It is an error if nothing was.
func lastObservation(ctx context.Context, state private.State, diags *diag.Diagnostics) (observation, bool) {
	seen := observationKey.Get(ctx, state)
	if seen == nil {
		diags.AddError("The series has not been refreshed",
			"Its state has no record of the time. Plan again without -refresh=false.")
		return observation{}, false
	}
	return *seen, true
}
