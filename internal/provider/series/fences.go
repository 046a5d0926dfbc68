package series

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/fence"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// WarnOfFences names the databases that a killed run has left refusing writes, or returns nil.
// It is the provider's job, since their resource may have left the configuration.
func WarnOfFences(ctx context.Context, client *cloudant.Client) diag.Diagnostic {
	var fenced []string
	for _, name := range ownership.NotedFences(client.URL()) {
		isUp, err := fence.Archive.Blocks(ctx, client, name)
		switch {
		case isUp:
			fenced = append(fenced, name)
		case cloudant.IgnoreNotFound(err) == nil:
			ownership.ForgetFence(client.URL(), name)
		}
	}
	if len(fenced) == 0 {
		return nil
	}
	return diagnose.Warning("An interrupted archive still blocks writes: "+diagnose.List(fenced),
		"A run was stopped while it archived %s. The next apply finishes that, "+
			"or lifts the fence. If it is no longer managed, delete the document %s to allow writes again.",
		diagnose.List(fenced), fence.ID)
}
