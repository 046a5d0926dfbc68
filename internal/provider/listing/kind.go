package listing

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/diagnose"
)

// Subject is what a list's arguments choose by name.
type Subject string

// The subjects.
const (
	Databases    Subject = "databases"
	Series       Subject = "series"
	Replications Subject = "replications"
	Users        Subject = "users"
)

// Object is one result of a list of resources whose model is T.
type Object[T any] struct {
	// Parts are the values of its address's parts.
	Parts []string
	// Load fills in a model that has only the address, as Read does after an import.
	Load func(model *T, diags *diag.Diagnostics) error
}

// Walk yields objects until yield returns false. Its diagnostics are about the list as a whole.
type Walk[T any] func(ctx context.Context, scope Scope, yield func(Object[T]) bool, diags *diag.Diagnostics) error

// Kind is a type of resource, and the way to find its objects.
type Kind[T any] struct {
	Address     address.Address
	Description string
	Subject     Subject
	Walk        Walk[T]
}

// Find returns the objects in one database. It is called for several databases at once.
type Find[T any] func(ctx context.Context, client *cloudant.Client, database string) ([]Object[T], error)

// EachDatabase walks the chosen databases, system databases aside.
func EachDatabase[T any](find Find[T]) Walk[T] {
	return walkDatabases(find, nil)
}

// EachDatabaseWithSystem also walks the system databases in which people keep things of their own.
func EachDatabaseWithSystem[T any](find Find[T]) Walk[T] {
	return walkDatabases(find, []string{cloudant.ReplicatorDatabase, cloudant.UsersDatabase})
}

// walkDatabases reads only a few databases ahead of what it yields.
func walkDatabases[T any](find Find[T], system []string) Walk[T] {
	type outcome struct {
		objects []Object[T]
		warning diag.Diagnostic
	}
	return func(ctx context.Context, scope Scope, yield func(Object[T]) bool, diags *diag.Diagnostics) error {
		names, err := scope.databases(ctx)
		if err != nil {
			return err
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			return policy.IsSystemDatabase(name) && !slices.Contains(system, name)
		})
		look := func(name string) (outcome, error) {
			objects, err := find(ctx, scope.Client, name)
			if policy.IsSystemDatabase(name) && cloudant.IsForbidden(err) {
				return outcome{warning: WarnOfForbidden(name)}, nil
			}
			return outcome{objects: objects}, cloudant.IgnoreNotFound(err) // deleted meanwhile
		}
		for batch := range slices.Chunk(names, parallel.Limit) {
			outcomes, err := parallel.Map(ctx, batch, look)
			if err != nil {
				return err
			}
			for _, found := range outcomes {
				diags.Append(found.warning)
				for _, object := range found.objects {
					if !yield(object) {
						return nil
					}
				}
			}
		}
		return nil
	}
}

// WarnOfForbidden is for a system database that the credentials may not read, as is usual under IAM.
func WarnOfForbidden(database string) diag.Diagnostic {
	return diagnose.Warning(fmt.Sprintf("The list leaves out %s", database),
		"The credentials may not list what %s holds. Import by id whatever you keep there.", database)
}
