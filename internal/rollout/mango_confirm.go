package rollout

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/designdoc"
	"terraform-provider-cloudant/internal/mango"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/wait"
)

const (
	// explainTries bounds how often a "no" is asked again. Each node's planner learns of an index in its own time.
	explainTries = 8
	explainPause = 400 * time.Millisecond
	// anyPartition stands in where a query names none; the plan is the same for all.
	anyPartition = "any"
)

// UnindexedQueryError says that an index cannot answer one of the queries that it should serve.
type UnindexedQueryError struct {
	Index Index
	// Position is the query's, in the index's Serves.
	Position int
	// Obstacle is a clause that says why.
	Obstacle string
}

func (e *UnindexedQueryError) Error() string {
	return fmt.Sprintf("the index %q in %q cannot answer serves[%d] [%s]: %s. The index was left as it was",
		e.Index.Name, e.Index.Database, e.Position, policy.UnindexedQuery, e.Obstacle)
}

// isBadQuery reports whether an error is the server's verdict on a query, which no repeat would change.
func isBadQuery(err error) bool {
	_, isUnserved := errors.AsType[*UnindexedQueryError](err)
	return isUnserved || cloudant.IsBadRequest(err)
}

// judge refuses what needs no server, now that the kind of database is known.
func (c IndexChange) judge(databasePartitioned bool) error {
	index := c.Desired.ForPlanner(c.address(), &databasePartitioned)
	for position, query := range c.Desired.Serves {
		if obstacle := index.Obstacle(query); obstacle != "" {
			return &UnindexedQueryError{Index: c.Index, Position: position, Obstacle: obstacle}
		}
	}
	return nil
}

// confirm asks the server whether the desired index, or its draft, answers each query.
// at is where it is stored, and partitioned whether it is so there.
func (c IndexChange) confirm(ctx context.Context, client *cloudant.Client, at Index, partitioned bool) error {
	for position, query := range c.Desired.Serves {
		switch partition, _ := query.Partition(); {
		case !partitioned:
			query = query.In("")
		case partition == "":
			query = query.In(anyPartition)
		}
		obstacle, err := c.askServer(ctx, client, at, query)
		if err != nil {
			return fmt.Errorf("the server did not explain serves[%d] of the index %q in %q: %w",
				position, c.Name, c.Database, err)
		}
		if obstacle != "" {
			return &UnindexedQueryError{Index: c.Index, Position: position, Obstacle: obstacle}
		}
	}
	return nil
}

// askServer returns why the index does not answer a query, or "" if it does.
// It names the index in the query, since a better one for the same query is no fault of this one.
func (c IndexChange) askServer(ctx context.Context, client *cloudant.Client, at Index, query mango.Query) (string, error) {
	if query.NamesAnother(c.address()) {
		plan, err := client.Explain(ctx, c.Database, query)
		if err != nil {
			return "", err
		}
		if query.Names(plan.Index) {
			return c.describePlan(plan) + ", which the query's use_index names", nil
		}
	}
	naming := query.Using(at.address())
	if c.Desired.Selector.Exists() {
		naming = query.Respelt(at.address()) // the server must understand the application's own use_index
	}
	var obstacle string
	err := wait.Until(ctx, wait.Growing(firstPoll, firstPoll, explainPause), func(try int) (bool, error) {
		plan, err := client.Explain(ctx, c.Database, naming)
		// A planner that is behind may still know an earlier index of this name.
		hasFields := c.Desired.IsSearch() || slices.Equal(plan.Fields, c.Desired.Fields)
		if err != nil || plan.Index == at.address() && hasFields {
			return true, err
		}
		if try == explainTries {
			obstacle = c.describePlan(plan)
		}
		return obstacle != "", nil
	})
	return obstacle, err
}

func (c IndexChange) describePlan(plan cloudant.QueryPlan) string {
	switch {
	case plan.Refusal != "":
		return fmt.Sprintf("the server would refuse the query, with %q", strings.TrimSuffix(plan.Refusal, "."))
	case plan.Index.DesignDocument == "":
		return "the server would read every document instead"
	case plan.Index == c.address():
		return fmt.Sprintf("the server would use the present index, on %q, but not the new one", plan.Fields)
	default:
		return fmt.Sprintf("the server would use the index %q of %s%s, on %q",
			plan.Index.Name, designdoc.Prefix, plan.Index.DesignDocument, plan.Fields)
	}
}
