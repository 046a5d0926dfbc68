package fence

import (
	"context"
	"errors"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// setFlag adds the flag to the security object, and keeps the rest as it is.
func (k Kind) setFlag(ctx context.Context, client *cloudant.Client, database cloudant.Database) error {
	security, err := client.SecurityObject(ctx, database.Name)
	if err != nil {
		return err
	}
	// A read hears one copy, and writing back a stale one could let in whom the others have shut out.
	for range 2 * (database.Cluster.Copies - 1) {
		again, err := client.SecurityObject(ctx, database.Name)
		if err != nil {
			return err
		}
		if !jsonvalue.Equal(again.Without(k.flag), security.Without(k.flag)) {
			return errors.New("a copy lags behind the others in its access list; apply again once it has caught up")
		}
	}
	return client.PutSecurityObject(ctx, database.Name, security.With(k.flag, jsonvalue.NewBool(true)))
}

func (k Kind) clearFlag(ctx context.Context, client *cloudant.Client, database string) error {
	security, err := client.SecurityObject(ctx, database)
	if cloudant.IsForbidden(err) || cloudant.IsUnsupported(err) {
		return nil // nor was it set, then
	}
	if err != nil || !security.Get(k.flag).Exists() {
		return err
	}
	return client.PutSecurityObject(ctx, database, security.Without(k.flag))
}

// PutSecurity sets a database's access list. The object's other keys stay, and with them its fences.
func PutSecurity(ctx context.Context, client *cloudant.Client, database string, security cloudant.Security) error {
	if client.IsNewDatabase(database) {
		return client.PutSecurity(ctx, database, security)
	}
	stored, err := client.SecurityObject(ctx, database)
	if err != nil {
		return err
	}
	return client.PutSecurityObject(ctx, database, security.Over(stored))
}
