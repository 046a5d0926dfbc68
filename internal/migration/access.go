package migration

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
	"terraform-provider-cloudant/internal/nameset"
)

// maxLookedUp bounds the users whose roles are read.
const maxLookedUp = 20

// checkAccess refuses a cutover after which none of a single source's members could use a target.
func (r *run) checkAccess(ctx context.Context) error {
	if r.AllowChangedAccess {
		return nil
	}
	access, err := r.sourceAccess(ctx)
	if err != nil || access == nil {
		return err
	}

	for _, target := range r.Targets {
		admits, err := r.admitsAny(ctx, *access, target)
		if err != nil {
			return err
		}
		if !admits {
			return fmt.Errorf("none of those who may use %q, %s, may use %q, so after the cutover they could write to neither. "+
				"Give the target an access list, with a cloudant_database_security that the migration depends on. "+
				"If the application will log in otherwise, add this to the migration:\n\n  allow_changed_access = true",
				r.Sources[0], DescribeUsers(*access), target)
		}
	}
	return nil
}

// sourceAccess returns the access list of a single source, or nil if it lets in only the server's administrators.
func (m Migration) sourceAccess(ctx context.Context) (*cloudant.Security, error) {
	if len(m.Sources) != 1 {
		return nil, nil
	}
	access, err := m.accessOf(ctx, m.Sources[0])
	if isUnreadable(err) {
		return nil, nil
	}
	if err != nil || DescribeUsers(access) == "" {
		return nil, err
	}
	return &access, nil
}

func (m Migration) accessOf(ctx context.Context, database string) (cloudant.Security, error) {
	stored, err := m.Client.Security(ctx, database)
	if err != nil {
		return cloudant.Security{}, err
	}
	return m.Client.SecurityInEffect(ctx, stored)
}

// usersOf returns the names and roles that an access list lets in, apart from the server's administrators.
func usersOf(access cloudant.Security) cloudant.Principals {
	users := cloudant.Principals{
		Names: slices.Concat(access.Members.Names, access.Admins.Names),
		Roles: nameset.Without(slices.Concat(access.Members.Roles, access.Admins.Roles), cloudant.ServerAdmins().Roles),
	}
	for _, key := range slices.Sorted(maps.Keys(access.Cloudant)) {
		if len(access.Cloudant[key]) > 0 {
			users.Names = append(users.Names, key)
		}
	}
	return users
}

// DescribeUsers says whom an access list lets in, or returns "" for only the server's administrators.
func DescribeUsers(access cloudant.Security) string {
	users := usersOf(access)
	switch {
	case access.PublicBecause() != "":
		return "which is everyone"
	case len(users.Names) > 0:
		return fmt.Sprintf("such as %q", users.Names[0])
	case len(users.Roles) > 0:
		return fmt.Sprintf("such as the role %q", users.Roles[0])
	default:
		return ""
	}
}

// admitsAny reports whether a target lets in any user of a source. One that does not exist yet does not.
func (m Migration) admitsAny(ctx context.Context, source cloudant.Security, target string) (bool, error) {
	access, err := m.accessOf(ctx, target)
	switch {
	case isUnreadable(err):
		return !cloudant.IsNotFound(err), nil
	case err != nil:
		return false, err
	case access.PublicBecause() != "":
		return true, nil
	}

	before := usersOf(source)
	after := usersOf(access)
	if len(nameset.Among(before.Names, after.Names))+len(nameset.Among(before.Roles, after.Roles)) > 0 {
		return true, nil
	}
	// One list may name a user, and the other that user's role.
	return m.anyHasRole(ctx, before.Names, after.Roles) || m.anyHasRole(ctx, after.Names, before.Roles), nil
}

// anyHasRole reports whether one of some users is known to have one of the roles.
func (m Migration) anyHasRole(ctx context.Context, names, roles []string) bool {
	if len(roles) == 0 {
		return false
	}
	return slices.ContainsFunc(names[:min(len(names), maxLookedUp)], func(name string) bool {
		stored, _ := m.Client.FindDocument(ctx, cloudant.UsersDatabase, cloudant.UserID(name)) // the rest are unknown
		return slices.ContainsFunc(stored.Get("roles").Items, func(role jsonvalue.Value) bool {
			return slices.Contains(roles, role.Text)
		})
	})
}
