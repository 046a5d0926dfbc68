package document

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// seedKey holds the revision that a create_only resource wrote. It is the only one that a destroy deletes.
const seedKey private.Key[string] = "seed"

// deleteSeed deletes a document that is still as it was seeded, and otherwise warns that it stays.
func deleteSeed(ctx context.Context, client *cloudant.Client, state *model, seedRev *string) (diag.Diagnostic, error) {
	database := state.Database.ValueString()
	id := state.ID.ValueString()
	stored, err := client.FindDocument(ctx, database, id)
	if err != nil || !stored.Exists() {
		return nil, err
	}

	if seedRev != nil && stored.Rev() == *seedRev {
		// Naming the revision spares whatever the application writes meanwhile.
		_, err := client.PutDocument(ctx, cloudant.Write{
			Database: database,
			ID:       id,
			Rev:      *seedRev,
			Body:     jsonvalue.NewObject().With("_deleted", jsonvalue.NewBool(true)),
		})
		if err != nil && !cloudant.IsConflict(err) {
			return nil, err
		}
		if stored, err = client.FindDocument(ctx, database, id); err != nil || !stored.Exists() {
			return nil, err
		}
	}
	return diagnose.Warning("A document was left to the application: "+state.describe(),
		"The %s is out of the state, and still on the server. With create_only, "+
			"a document is deleted only if it is just as this resource wrote it.", state.describe()), nil
}

func warnOfExistingSeed(plan *model) diag.Diagnostic {
	return diagnose.Warning("The document exists already: "+plan.describe(),
		"The %s has other content, and create_only leaves it as it is. This resource will never change or delete it.",
		plan.describe())
}
