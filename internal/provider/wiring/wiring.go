// Package wiring is what the provider's Configure hands to everything that it serves.
package wiring

import (
	"errors"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/ownership"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/planned"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/secrets"
	"terraform-provider-cloudant/internal/removal"
	"terraform-provider-cloudant/internal/rollout"
)

// ErrServerUnknown is for what cannot wait for a client, like a data source.
var ErrServerUnknown = errors.New("the provider's url or credentials are not known until apply; " +
	"add depends_on for the resource that they come from, so that this waits too. " +
	"Nor can anything be read while the provider has offline = true")

// Settings is the provider's configuration, apart from how to reach the server.
type Settings struct {
	Rules   rules.Settings
	Storage objectstore.Settings
	Keys    encryption.Keys
	Clock   Clock
	Expire  bool
	Gate    lifecycle.Settings
	// ProviderSettings is the value of each resource's provider_settings.
	ProviderSettings types.Object
}

// Parts lasts for one plan or one apply. It does nothing itself: a resource's
// Configure copies the fields that the resource needs.
type Parts struct {
	// Client is nil during validation, and in a plan that does not know the server yet.
	Client  *cloudant.Client
	Storage Storage
	Clock   Clock
	// Expire says whether series may expire their members.
	Expire bool
	// AllowWeakerCheck lets work go on where the full check of copies is not possible.
	AllowWeakerCheck bool
	// ProviderSettings is the value of provider_settings.
	ProviderSettings types.Object

	Gate    *lifecycle.Gate
	Remover *lifecycle.Remover
	Journal *ownership.Journal

	Reporter *rules.Reporter
	Tally    *rules.Tally
	FanIn    *rules.FanIn

	Planned  *planned.Databases
	Secrets  *secrets.Documents
	Restored *rollout.Restored
	Room     *rollout.Room
}

// New builds the parts for a server. The client may be nil.
func New(client *cloudant.Client, journal *ownership.Journal, settings Settings) *Parts {
	reporter := rules.NewReporter(settings.Rules)
	tally := rules.NewTally(client, reporter)
	account := ownership.NewAccount(client)
	storage := Storage{
		client:           client,
		settings:         settings.Storage,
		keys:             settings.Keys,
		allowWeakerCheck: settings.Gate.AllowWeakerCheck,
		probes:           &sync.Map{},
	}
	remover := removal.Remover{
		Client:           client,
		Account:          account,
		AllowWeakerCheck: settings.Gate.AllowWeakerCheck,
	}
	return &Parts{
		Client:           client,
		Storage:          storage,
		Clock:            settings.Clock,
		Expire:           settings.Expire,
		AllowWeakerCheck: settings.Gate.AllowWeakerCheck,
		ProviderSettings: settings.ProviderSettings,
		Gate:             lifecycle.NewGate(client, account, settings.Gate),
		Remover:          lifecycle.NewRemover(remover, tally, storage.Archiver),
		Journal:          journal,
		Reporter:         reporter,
		Tally:            tally,
		FanIn:            rules.NewFanIn(client, reporter),
		Planned:          planned.NewDatabases(client),
		Secrets:          secrets.NewDocuments(client),
		Restored:         &rollout.Restored{},
		Room:             &rollout.Room{Forgets: settings.Rules.ManyPlans},
	}
}

// unconfigured serves validation, which comes before the provider's Configure.
// All resources share it, so that a rule's repeated errors are kept short there too.
var unconfigured = New(nil, nil, Settings{
	Rules:            rules.DefaultSettings(),
	ProviderSettings: notice.Settings{}.Value(),
})

// From returns the parts in a request's ProviderData. It never returns nil: before
// the provider is configured, they have the default settings and no client.
func From(providerData any, diags *diag.Diagnostics) *Parts {
	if parts, ok := providerData.(*Parts); ok {
		return parts
	}
	if providerData != nil {
		diags.AddError("Cannot configure the resource",
			fmt.Sprintf("The provider passed it a %T. This is a bug in the provider.", providerData))
	}
	return unconfigured
}
