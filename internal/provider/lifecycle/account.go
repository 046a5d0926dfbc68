package lifecycle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/hcltext"
	"terraform-provider-cloudant/internal/nameset"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/private"
)

// sightingKey holds the account, and the creation of each database, that the state is about.
const sightingKey private.Key[ownership.Sighting] = "sighting"

const otherAccountSummary = "The state belongs to another account"

// priorSighting returns nil for a create, an import, and a state that has recorded none yet.
func priorSighting(ctx context.Context, c call) *ownership.Sighting {
	if c.prior == nil {
		return nil
	}
	return sightingKey.Get(ctx, c.prior)
}

// checkAccount refuses to change an object that was seen in another account, or in one that is offline, or returns nil.
func (g *Gate) checkAccount(ctx context.Context, seen *ownership.Sighting) diag.Diagnostic {
	if g.settings.Offline { // a saved destroy is not planned again
		return offlineRefusal("resource")
	}
	if seen == nil || g.client == nil {
		return nil
	}
	return Failure("Cannot tell which account the state belongs to", g.account.Check(ctx, *seen))
}

func otherAccountRefusal(other *ownership.OtherAccountError) diag.Diagnostic {
	return diag.NewErrorDiagnostic(otherAccountSummary,
		diagnose.Sentence(other.Error())+" Nothing was changed or deleted.\n\n"+howToMove(other.Seen))
}

func otherAccountWarning(other *ownership.OtherAccountError) diag.Diagnostic {
	return diag.NewWarningDiagnostic(otherAccountSummary, diagnose.Sentence(other.Error())+
		" The resource was not refreshed, and what has its name there will not be changed or deleted.\n\n"+
		howToMove(other.Seen))
}

func leftBehindWarning(other *ownership.OtherAccountError) diag.Diagnostic {
	return diag.NewWarningDiagnostic(otherAccountSummary, diagnose.Sentence(other.Error())+
		" The resource does not exist there, so an apply creates it anew, with no data. "+
		"What the first account has stays as it is, and is no longer managed.\n\n"+
		"If that is a mistake, correct the provider's url or CLOUDANT_URL before you apply.")
}

func howToMove(seenURL string) string {
	return fmt.Sprintf("If that is a mistake, correct the provider's url or CLOUDANT_URL. "+
		"If the account has moved, add this to the provider block for one apply, with a refresh:\n\n"+
		"  account_moved_from = %s", hcltext.String(seenURL))
}

// asOtherAccount returns nil for any other error.
func asOtherAccount(err error) *ownership.OtherAccountError {
	var other *ownership.OtherAccountError
	errors.As(err, &other)
	return other
}

// recordSighting stores the object's databases as they are now. before must be of this account, or nil.
func (g *Gate) recordSighting(ctx context.Context, c call, before *ownership.Sighting) error {
	seen, err := g.account.Sight(ctx, before, c.object.databases())
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(before, &seen) {
		c.diags.Append(sightingKey.Set(ctx, c.next, &seen)...)
	}
	return g.recordContents(ctx, c, slices.DeleteFunc(slices.Clone(c.object.Contents.Databases), func(name string) bool {
		_, exists := seen.Databases[name]
		return !exists
	}))
}

// extendSighting stores the databases that an apply has added. Those that the plan saw stay as it saw them.
// It cannot fail, as that would taint a new database: the next refresh makes up for what it missed.
func (g *Gate) extendSighting(ctx context.Context, c call, object Object) {
	c.object = object
	before := sightingKey.Get(ctx, c.next)
	known := map[string]cloudant.Creation{}
	if before != nil {
		maps.Copy(known, before.Databases)
	}
	var added []string
	for _, name := range object.databases() {
		if _, ok := known[name]; !ok {
			added = append(added, name)
		}
	}
	if len(added) == 0 {
		return
	}

	seen, err := g.account.Sight(ctx, before, added)
	if err == nil {
		err = g.recordContents(ctx, c, nameset.Among(added, object.Contents.Databases))
	}
	if err != nil {
		tflog.Warn(ctx, "The next refresh has to record the account: "+err.Error())
	}
	maps.Copy(known, seen.Databases)
	seen.Databases = known
	c.diags.Append(sightingKey.Set(ctx, c.next, &seen)...)
}
