// Package lifecycle is what every resource does before its own work.
//
// A resource's Read is one call of Refresh or RefreshDesign. Each of its ModifyPlan, Create, Update and Delete
// starts with the matching Begin method of the Gate, and returns if that says not to go on.
// The gate checks the account, takes the object's lock, guards its data and honours a
// successor's claim, in that order. It never lets a call go on that already has an error.
package lifecycle

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/drift"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/private"
)

// ErrChangedSincePlan refuses to overwrite what the plan did not show.
var ErrChangedSincePlan = errors.New("it was changed on the server after the plan was made, " +
	"and was left as it is; plan again to see the change")

// Object describes what one resource manages.
type Object struct {
	Address address.Address
	// Database is where the object lives. It is empty for a series or a migration, which have many.
	Database string
	// Lock is held from BeginCreate, BeginUpdate or BeginDelete until Lock.Release.
	Lock LockKey
	// DesignDocument names the one that the object is or lives in, if RefreshDesign reads it.
	DesignDocument string
	// Subject names the object in a claim, and so must not change between releases.
	// It is empty for an object that is never adopted.
	Subject string
	// Contents is what a destroy would delete, if the object is one or more databases.
	Contents Contents
	// Designs is how many design documents the resource itself keeps in each of those. They are no data.
	Designs int64
	// IsImport is set while the state has only an address that the user gave.
	IsImport bool
	// Uses are the databases that a migration works on, and that outlast it.
	Uses []string
	// Creations is what the state itself shows of those. It serves until a refresh has recorded more.
	Creations map[string]cloudant.Creation
}

// databases returns the databases that the object is, lives in or uses.
func (o Object) databases() []string {
	if o.Database != "" {
		return []string{o.Database}
	}
	return slices.Concat(o.Contents.Databases, o.Uses)
}

// hasMany reports whether the object is a series or a migration.
func (o Object) hasMany() bool {
	return o.Database == ""
}

// Settings is what the provider tells its gate.
type Settings struct {
	// MovedFrom is the URL of an account whose state may be taken over.
	MovedFrom string
	// ManyPlans is set if the gate outlasts a plan, and so may see one resource many times.
	ManyPlans bool
	// Offline is set if the account is down, so that its resources stand as the state has them.
	Offline bool
	// RecreateMissing holds patterns of the databases that may be created again when they are gone.
	RecreateMissing []string
	// AllowWeakerCheck lets work go on where the full check of copies is not possible.
	AllowWeakerCheck bool
}

// Gate is shared by the resources of one provider block, for one plan or one apply.
type Gate struct {
	// client is nil in a plan that does not know the server yet.
	client   *cloudant.Client
	account  *ownership.Account
	settings Settings
	watcher  *drift.Watcher

	locks       locks
	claims      claims
	owners      owners
	retirements retirements
	refreshed   refreshed
	hasApplied  atomic.Bool
}

// NewGate returns a gate with no lock taken.
func NewGate(client *cloudant.Client, account *ownership.Account, settings Settings) *Gate {
	settings.MovedFrom = strings.TrimRight(settings.MovedFrom, "/")
	return &Gate{
		client:   client,
		account:  account,
		settings: settings,
		watcher:  drift.NewWatcher(client),
	}
}

// call is what the five calls to a resource have in common.
type call struct {
	object Object
	// prior is the request's private state. It is nil in Create.
	prior private.State
	// next is the response's private state.
	next  private.State
	diags *diag.Diagnostics
}
