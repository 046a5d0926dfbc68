package replication

import (
	"context"
	"slices"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/parallel"
)

// reachTimeout bounds the first request to an endpoint, which may be out of this machine's reach.
const reachTimeout = 30 * time.Second

// Use is a running replication's part in one of the account's databases.
type Use struct {
	Replication string
	Database    string
	// Writes is set if the database is its target.
	Writes bool
}

// FindUses returns what the account's running replications do with some of its databases.
func FindUses(ctx context.Context, client *cloudant.Client, databases map[string]cloudant.Database) ([]Use, error) {
	running, err := client.RunningReplications(ctx)
	if err != nil {
		return nil, err
	}

	found, err := parallel.Map(ctx, running, func(job cloudant.Running) ([]Use, error) {
		var uses []Use
		if info, isNamed := databases[job.Source.Database()]; isNamed && leadsTo(ctx, client, job.Source, job.Target, info) {
			uses = append(uses, Use{Replication: job.Name, Database: info.Name})
		}
		if info, isNamed := databases[job.Target.Database()]; isNamed && leadsTo(ctx, client, job.Target, job.Source, info) {
			uses = append(uses, Use{Replication: job.Name, Database: info.Name, Writes: true})
		}
		return uses, nil
	})
	return slices.Concat(found...), err
}

// leadsTo reports whether an endpoint is one of the account's databases, and not another of that name.
// An account has several URLs, so it may have to ask. In doubt it says yes.
func leadsTo(ctx context.Context, client *cloudant.Client, end, otherEnd cloudant.Endpoint, own cloudant.Database) bool {
	if end.DatabaseAt(client.URL()) != "" {
		return true
	}
	if otherEnd.DatabaseAt(client.URL()) == own.Name {
		return false // nothing replicates into itself
	}

	there, info, err := reach(ctx, client, end)
	if err != nil {
		return true
	}
	if info.Creation().Differs(own.Creation()) {
		return false
	}
	if info.Creation().IsOfOtherShard(own.Creation()) {
		return true // a shard may be split on some nodes only
	}
	// One apply can make both within a second.
	hasFile, err := there.HasFile(ctx, info, own.Creation())
	return hasFile || err != nil || own.Creation().File == ""
}

// reach describes an endpoint's database, and returns the client that did so.
func reach(ctx context.Context, client *cloudant.Client, end cloudant.Endpoint) (*cloudant.Client, cloudant.Database, error) {
	there, err := client.At(end)
	if err != nil {
		return nil, cloudant.Database{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, reachTimeout)
	defer cancel()
	info, err := there.Database(ctx, end.Database())
	return there, info, err
}
