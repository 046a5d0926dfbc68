package designdoc

import (
	"context"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/rollout"
)

// NamePart is the part of an address that names a design document. An id may give it with its prefix.
func NamePart(attributeName string) address.Part {
	return address.Part{
		Attribute:  attributeName,
		Check:      designdoc.ValidateName,
		TrimPrefix: designdoc.Prefix,
	}
}

// Managed is a design document that one resource owns whole.
// cloudant_design_document and cloudant_document_rules both write theirs through it.
type Managed struct {
	// Address is that of the resource's type.
	Address  address.Address
	Database string
	Name     string
}

// String names the document in a message.
func (m Managed) String() string {
	return designdoc.Describe(m.Database, m.Name)
}

// Object describes the document to the gate.
func (m Managed) Object() lifecycle.Object {
	id := designdoc.Prefix + m.Name
	return lifecycle.Object{
		Address:        m.Address,
		Database:       m.Database,
		DesignDocument: m.Name,
		Lock:           lifecycle.DocumentLock(m.Database, id),
		Subject:        id,
	}
}

// Desired is what a Managed document should become, and how.
type Desired struct {
	Document designdoc.Document
	// Staged builds new indexes aside before the switch.
	Staged bool
	Checks rollout.Checks
}

// Create writes the document and returns its revision.
// It adopts one that already has the content, overwrites one that this apply has restored, and refuses any other.
func (m Managed) Create(
	ctx context.Context, client *cloudant.Client, lock *lifecycle.Lock, restored *rollout.Restored, desired Desired,
) (string, error) {
	deployment := m.deployment(desired)
	deployment.Allow = func(live designdoc.Document, databasePartitioned bool) error {
		if designdoc.Equivalent(live, desired.Document, databasePartitioned) {
			return lock.Claim(ctx, m.Database)
		}
		yields, err := restored.Yields(ctx, client, m.Database, m.Name, live)
		if err == nil && !yields {
			return m.alreadyExists()
		}
		return err
	}
	// The only views that a create replaces have just been restored, and were live for nobody.
	deployment.Checks.MayReplaceAll = true
	return deployment.Apply(ctx, client)
}

// Update writes the document and returns its revision. It overwrites only what the plan has shown.
func (m Managed) Update(
	ctx context.Context, client *cloudant.Client, shown designdoc.Document, desired Desired,
) (string, error) {
	deployment := m.deployment(desired)
	deployment.Allow = func(live designdoc.Document, databasePartitioned bool) error {
		isAsShown := designdoc.Equivalent(live, shown, databasePartitioned)
		isDone := designdoc.Equivalent(live, desired.Document, databasePartitioned)
		if !isAsShown && !isDone {
			return lifecycle.ErrChangedSincePlan
		}
		return nil
	}
	return deployment.Apply(ctx, client)
}

// Delete removes the document and any staged copy. It is no error if they are gone.
func (m Managed) Delete(ctx context.Context, client *cloudant.Client) error {
	return rollout.Remove(ctx, client, m.Database, m.Name)
}

func (m Managed) deployment(desired Desired) rollout.Deployment {
	return rollout.Deployment{
		Database: m.Database,
		Name:     m.Name,
		Desired:  desired.Document,
		Staged:   desired.Staged,
		Checks:   desired.Checks,
	}
}

func (m Managed) alreadyExists() error {
	return m.Address.AlreadyExists(m.String()+" already exists with other content", m.Database, m.Name)
}
