package document

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

const sampledDocuments = 100

// warnOfExisting says how many documents of a sample break rules that are new.
func (r *rulesResource) warnOfExisting(ctx context.Context, plan, state *rulesModel) diag.Diagnostic {
	isUnchanged := state != nil && state.Database.Equal(plan.Database) && reflect.DeepEqual(state.rules(), plan.rules())
	if isUnchanged || r.gate.RepeatsPlan(cmp.Or(state, plan).managed().Object(), state != nil) {
		return nil
	}
	database := plan.Database.ValueString()
	breaking, read, err := r.findBreaking(ctx, database, plan.toAPI())
	if cloudant.IgnoreNotFound(err) != nil {
		return diagnose.Warning("Existing documents were not tried against "+plan.managed().String(), "%s", diagnose.Sentence(err.Error()))
	}
	if len(breaking) == 0 {
		return nil
	}
	return diagnose.Warning(fmt.Sprintf("%d of %d sampled documents break the rules of %s", len(breaking), read, plan.managed()),
		"Such as %q. They stay, and an edit that makes the breach no worse still passes. "+
			"A copy of one is refused where it is new, as in a replica or a restore with these rules. "+
			"A cloudant_migration with transform cures them.", breaking[:min(len(breaking), diagnose.MaxListed)])
}

// findBreaking returns the ids of the sampled documents that a validator would refuse as new ones.
func (r *rulesResource) findBreaking(
	ctx context.Context, database string, validator designdoc.Document,
) (breaking []string, read int, err error) {
	planned, err := r.planned.Find(ctx, database)
	if err != nil || !planned.InUse {
		return nil, 0, err
	}
	infos, err := r.client.KnownInfos(ctx, []string{database})
	if err != nil || infos[database].Documents == 0 {
		return nil, 0, err
	}
	page, err := r.client.Spread(ctx, infos[database], sampledDocuments)
	if err != nil {
		return nil, 0, err
	}

	var failure error
	err = page.Each(func(document cloudant.Document) {
		verdict, err := validator.Validate(designdoc.Write{New: document.Value})
		failure = cmp.Or(failure, err)
		read++
		if !verdict.Allowed {
			breaking = append(breaking, document.ID())
		}
	})
	return breaking, read, cmp.Or(err, failure)
}
