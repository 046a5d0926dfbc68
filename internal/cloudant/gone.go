package cloudant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"terraform-provider-cloudant/internal/parallel"
	"terraform-provider-cloudant/internal/wait"
)

// Whether a database exists is each node's own knowledge. A node that was away says "not found" of a
// newer one, and a PUT through that node can empty it for good. So every "not found" of a database,
// and every PUT of one, is held against what the other nodes know.

const (
	// nodeTimeout ends the wait for a node that is frozen.
	nodeTimeout = 10 * time.Second
	nodeRounds  = 3
	// extraListings are read where the nodes cannot be asked, in the hope that others answer.
	extraListings = 3
)

// NodeBehindError says that a database exists, although the node that answered does not know it.
type NodeBehindError struct {
	Database string
	// Node is one that has it.
	Node string
}

func (e *NodeBehindError) Error() string {
	return fmt.Sprintf("%q is not gone: the node that answered has not heard of it yet, and %s has it. "+
		"Nothing was created, since that could empty it for good. Run this again once the cluster has caught up",
		e.Database, e.Node)
}

// ConfirmGone asks each node about a database that seems not to exist. It fails if one has it, or if
// too few answer. isConfirmed is false on a server that does not let its nodes be asked, such as Cloudant.
func (c *Client) ConfirmGone(ctx context.Context, database string) (isConfirmed bool, err error) {
	nodes, err := c.askableNodes(ctx)
	if err != nil || len(nodes) < 2 {
		return len(nodes) == 1, err
	}

	err = wait.Until(ctx, wait.Doubling(2*firstWait, firstWait<<nodeRounds), func(round int) (bool, error) {
		answers, _ := parallel.Map(ctx, nodes, func(node string) (nodeAnswer, error) {
			return c.askNode(ctx, node, database), nil
		})
		if slices.ContainsFunc(answers, func(answer nodeAnswer) bool { return isClosedEndpoint(answer.err) }) {
			c.nodesAreClosed.Store(true)
			return true, nil
		}

		answers = slices.DeleteFunc(answers, func(answer nodeAnswer) bool { return answer.node == "" || answer.err != nil })
		if len(answers) > 0 {
			if newest := slices.MaxFunc(answers, compareAnswers); newest.exists {
				return false, &NodeBehindError{Database: database, Node: newest.node}
			}
		}
		isConfirmed = 2*len(answers) > len(nodes)
		if !isConfirmed && round == nodeRounds {
			return false, fmt.Errorf("cannot tell whether %q exists, since only %d of the cluster's %d nodes answer; "+
				"run this again once they are back", database, len(answers), len(nodes))
		}
		return isConfirmed, nil
	})
	return isConfirmed, err
}

// askableNodes returns the cluster's nodes, or none if they cannot be asked.
func (c *Client) askableNodes(ctx context.Context) ([]string, error) {
	if c.nodesAreClosed.Load() {
		return nil, nil
	}
	nodes, err := c.membership(ctx)
	return nodes.All, err
}

// nodeAnswer is what one node knows of a database's name.
type nodeAnswer struct {
	node   string
	exists bool
	// revision grows with each creation and deletion of the name.
	revision int
	err      error
}

// compareAnswers puts the newest last. Of two that are equally new, the one that has the database wins.
func compareAnswers(a, b nodeAnswer) int {
	if a.revision != b.revision || a.exists == b.exists {
		return cmp.Compare(a.revision, b.revision)
	}
	if a.exists {
		return 1
	}
	return -1
}

type shardMapRows struct {
	Rows []struct {
		Value struct {
			Rev     string `json:"rev"`
			Deleted bool   `json:"deleted"`
		} `json:"value"`
	} `json:"rows"`
}

func (c *Client) askNode(ctx context.Context, node, database string) nodeAnswer {
	r := onServer(http.MethodGet, "_node", "_node", node, "_dbs", "_all_docs")
	r.query = url.Values{"keys": {string(encode([]string{database}))}}
	r.timeout = nodeTimeout
	r.once = true
	r.mayBeAbsent = true
	page, err := callChecked(ctx, c, r, func(page shardMapRows) error {
		if len(page.Rows) != 1 {
			return errors.New("it does not describe the database")
		}
		return nil
	})
	if err != nil {
		return nodeAnswer{node: node, err: err}
	}

	shardMap := page.Rows[0].Value
	number, _, _ := strings.Cut(shardMap.Rev, "-")
	revision, _ := strconv.Atoi(number) // a node that never heard of it has none
	return nodeAnswer{
		node:     node,
		exists:   revision > 0 && !shardMap.Deleted,
		revision: revision,
	}
}

// refuseRival fails if a PUT of a database could replace one that the answering node does not know.
func (c *Client) refuseRival(ctx context.Context, database string) error {
	isConfirmed, err := c.ConfirmGone(ctx, database)
	if isConfirmed || err != nil {
		return err
	}

	listed, err := c.everListed.get(ctx, func() ([]string, error) {
		var all []string
		for range extraListings {
			names, err := c.ListDatabases(ctx)
			if IsForbidden(err) {
				break
			}
			if err != nil {
				return nil, err
			}
			all = append(all, names...)
		}
		return sortedSet(all), nil
	})
	if _, wasListed := slices.BinarySearch(listed, database); err != nil || !wasListed {
		return err
	}
	if _, err := c.Database(ctx, database); err != nil {
		return IgnoreNotFound(err)
	}
	return &NodeBehindError{Database: database, Node: "another node"}
}
