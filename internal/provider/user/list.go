package user

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/listing"
)

// NewList returns the list of cloudant_user.
func NewList() list.ListResource {
	return listing.New(listing.Kind[model]{
		Address:     resourceAddress,
		Description: "Lists the users in `_users`. Generated configuration has no passwords, and leaves them as they are.",
		Subject:     listing.Users,
		Walk:        walk,
	})
}

func walk(ctx context.Context, scope listing.Scope, yield func(listing.Object[model]) bool, diags *diag.Diagnostics) error {
	for stored, err := range scope.Client.Users(ctx, scope.Prefix) {
		if cloudant.IsForbidden(err) {
			diags.Append(listing.WarnOfForbidden(cloudant.UsersDatabase))
			return nil
		}
		if err != nil {
			return cloudant.IgnoreNotFound(err)
		}
		name := strings.TrimPrefix(stored.ID(), cloudant.UserID(""))
		object := listing.Object[model]{
			Parts: []string{name},
			Load: func(m *model, _ *diag.Diagnostics) error {
				return m.fromAPI(stored)
			},
		}
		if scope.Keeps(name) && !yield(object) {
			break
		}
	}
	return nil
}
