package testenv

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

const clusterSize = 3

// clusterSettings takes the cluster's id.
const clusterSettings = `[couchdb]
uuid = %s
[cluster]
n = 3
[reshard]
; A split would otherwise wait ten minutes for a copy that is in use.
source_close_timeout_sec = 1
retry_interval_sec = 1
`

// clusterArguments takes the node's name and the cluster's id, which serves as its cookie.
const clusterArguments = `-name %s
-setcookie %s
-start_epmd false
-kernel inet_dist_use_interface {127,0,0,1}
-kernel prevent_overlapping_partitions false
`

// Cluster is three real CouchDB nodes on loopback, behind a round-robin proxy as Cloudant is.
// Its own URL is the proxy's.
type Cluster struct {
	*CouchDB
	Nodes []*Node

	id       string
	epmd     process
	epmdPort string
	balancer *httptest.Server
	// isLagging is set from a Lag until the next CatchUp.
	isLagging bool
}

// StartCluster starts the nodes with stock settings, and joins them.
func StartCluster(ctx context.Context) (*Cluster, error) {
	c := &Cluster{
		CouchDB:  &CouchDB{Username: adminName, Password: newPassword()},
		id:       fmt.Sprintf("c%x", rand.Uint64()),
		epmdPort: strconv.Itoa(freePort()),
	}
	c.balancer = httptest.NewServer(newBalancer(c))
	c.URL = c.balancer.URL
	for _, step := range []func(context.Context) error{c.startEPMD, c.startNodes, c.join} {
		if err := step(ctx); err != nil {
			c.Stop()
			return nil, err
		}
	}
	return c, nil
}

// startEPMD starts the name service through which the nodes find each other.
func (c *Cluster) startEPMD(ctx context.Context) error {
	program, err := erlangTool(ctx, "epmd")
	if err != nil {
		return err
	}
	c.epmd.folder, err = os.MkdirTemp("", "epmd-")
	if err != nil {
		return err
	}
	c.epmd.command = exec.CommandContext(context.WithoutCancel(ctx), program, "-address", "127.0.0.1", "-port", c.epmdPort)
	return c.epmd.start(func() error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+c.epmdPort)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

func (c *Cluster) environment() []string { return []string{"ERL_EPMD_PORT=" + c.epmdPort} }

func (c *Cluster) startNodes(ctx context.Context) error {
	for number := 1; number <= clusterSize; number++ {
		// The names are as long as Cloudant's, since every sequence holds them.
		name := fmt.Sprintf("dbcore-of-a-cluster-far-away-n%d@127.0.0.1", number)
		server, err := newNode(c.Password, fmt.Sprintf(clusterSettings, c.id), fmt.Sprintf(clusterArguments, name, c.id))
		if err != nil {
			return err
		}
		c.Nodes = append(c.Nodes, &Node{CouchDB: server, Name: name, cluster: c})
	}
	var group errgroup.Group
	for _, node := range c.Nodes {
		group.Go(func() error { return node.boot(ctx) })
	}
	return group.Wait()
}

// join introduces the nodes, and creates the system databases.
func (c *Cluster) join(ctx context.Context) error {
	first := c.Nodes[0]
	for _, other := range c.Nodes[1:] {
		if err := first.Do(ctx, "PUT /_node/_local/_nodes/"+other.Name, []byte("{}"), nil); err != nil {
			return err
		}
	}
	for _, node := range c.Nodes {
		if err := node.admit(ctx); err != nil {
			return err
		}
	}
	return errors.Join(
		first.Do(ctx, "PUT /_users", nil, nil),
		first.Do(ctx, "PUT /_replicator", nil, nil),
	)
}

// Stop ends the cluster and removes its data.
func (c *Cluster) Stop() {
	c.balancer.CloseClientConnections()
	c.balancer.Close()
	for _, node := range c.Nodes {
		node.Stop()
	}
	c.epmd.Stop()
}

// Lag runs write while a node is down, and brings the node back. Its copies then
// stay behind until CatchUp, unless a read by id repairs them.
func (c *Cluster) Lag(ctx context.Context, lagging *Node, write func()) error {
	// A write is answered once two nodes have it. The third must not miss earlier ones by chance.
	if !c.isLagging {
		if err := c.CatchUp(ctx); err != nil {
			return err
		}
	}
	c.isLagging = true
	if err := c.setSync(ctx, "suspend"); err != nil {
		return err
	}
	lagging.Kill()
	write()
	return lagging.Restart(ctx)
}

// CatchUp brings back the nodes that are down, and waits until they have all that they missed.
func (c *Cluster) CatchUp(ctx context.Context) error {
	c.isLagging = false
	for _, node := range c.Nodes {
		if err := node.thaw(); err != nil {
			return err
		}
		if node.isRunning() && !node.serving.Load() {
			if err := node.rejoin(ctx); err != nil {
				return err
			}
		}
	}
	for _, node := range c.Nodes {
		if err := node.Restart(ctx); err != nil {
			return err
		}
	}
	if err := c.setSync(ctx, "resume"); err != nil {
		return err
	}
	// A node does this by itself when another returns, but gives no sign of when it has begun.
	var names []string
	for _, node := range c.Nodes {
		names = append(names, "'"+node.Name+"'")
	}
	for _, node := range c.Nodes {
		if _, err := node.call(ctx, "mem3_sync initial_sync [["+strings.Join(names, ",")+"]]"); err != nil {
			return err
		}
		if err := node.evaluate(ctx, syncSplitShards); err != nil {
			return err
		}
	}
	return waitUntil(func() error { return c.checkBacklog(ctx) }, ctx.Done())
}

// syncSplitShards does what initial_sync leaves out: it pushes each of a node's copies to the nodes that hold other ranges.
const syncSplitShards = `[mem3_sync:push(mem3:name(Own), Other) ||
	Own <- mem3_shards:fold(fun(Shard, All) -> [Shard | All] end, []), mem3:node(Own) =:= node(),
	Other <- nodes(),
	[] =:= [S || S <- mem3:shards(mem3:dbname(Own)), mem3:node(S) =:= Other, mem3:name(S) =:= mem3:name(Own)]]`

// checkBacklog fails while any node still has something to send to another.
func (c *Cluster) checkBacklog(ctx context.Context) error {
	for _, node := range c.Nodes {
		// get_backlog would leave out a job that has not yet counted its changes.
		for _, list := range []string{"get_queue", "get_active"} {
			jobs, err := node.call(ctx, "mem3_sync "+list+" []")
			if err != nil {
				return err
			}
			if jobs != "[]" {
				return fmt.Errorf("%s has shards to send: %s", node.Name, jobs)
			}
		}
	}
	return nil
}

// setSync suspends or resumes the process by which each running node keeps the others' copies up to date.
// Unlike the setting sync_concurrency = 0, this needs no restart.
func (c *Cluster) setSync(ctx context.Context, verb string) error {
	for _, node := range c.Nodes {
		if !node.isRunning() {
			continue
		}
		if _, err := node.call(ctx, "sys "+verb+" [mem3_sync]"); err != nil {
			return err
		}
	}
	return nil
}
