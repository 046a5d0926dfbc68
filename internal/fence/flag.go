package fence

import (
	"context"
	"errors"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

// SetFlag is the part of Raise that makes a prepared fence refuse writes. It keeps the rest of the security object as it is.
func (f *Fence) SetFlag(ctx context.Context) error {
	if f.hasFlag {
		return nil
	}
	security, err := f.readSecurity(ctx)
	if err == nil && !jsonvalue.Equal(security, f.agreedSecurity) {
		err = f.compareSecurity(ctx, security)
	}
	if err == nil {
		err = f.client.PutSecurityObject(ctx, f.database.Name, security.With(f.kind.flag, jsonvalue.NewBool(true)))
	}
	f.hasFlag = err == nil
	return ignoreClosed(err)
}

func (f *Fence) readSecurity(ctx context.Context) (jsonvalue.Value, error) {
	security, err := f.client.SecurityObject(ctx, f.database.Name)
	return security.Without(f.kind.flag), err
}

// agreeOnSecurity spares SetFlag the comparison, unless the security object changes meanwhile.
func (f *Fence) agreeOnSecurity(ctx context.Context) error {
	if !f.database.IsClustered() {
		return nil
	}
	security, err := f.readSecurity(ctx)
	if err == nil {
		err = f.compareSecurity(ctx, security)
	}
	return ignoreClosed(err)
}

// compareSecurity reads the object again and again. A read hears one copy,
// and writing back a stale one could let in whom the others have shut out.
func (f *Fence) compareSecurity(ctx context.Context, security jsonvalue.Value) error {
	for range 2 * (f.database.Cluster.Copies - 1) {
		again, err := f.readSecurity(ctx)
		if err != nil {
			return err
		}
		if !jsonvalue.Equal(again, security) {
			return errors.New("a copy lags behind the others in its access list; apply again once it has caught up")
		}
	}
	f.agreedSecurity = security
	return nil
}

// ignoreClosed drops the error of a security object that is out of reach. The fence then goes by name.
func ignoreClosed(err error) error {
	if cloudant.IsForbidden(err) || cloudant.IsUnsupported(err) {
		return nil
	}
	return err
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
