package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"syscall"
)

// Freeze stops the node without closing its connections, as a paused machine does.
// The others wait for it until they give up. CatchUp ends that.
func (n *Node) Freeze() error {
	n.serving.Store(false)
	n.isFrozen = true
	return syscall.Kill(n.command.Process.Pid, syscall.SIGSTOP)
}

func (n *Node) thaw() error {
	if !n.isFrozen {
		return nil
	}
	n.isFrozen = false
	return syscall.Kill(n.command.Process.Pid, syscall.SIGCONT)
}

// CutOff splits the network between a node and the others. All stay up, and the node
// answers at its own URL. CatchUp ends that.
func (c *Cluster) CutOff(ctx context.Context, lone *Node) error {
	lone.serving.Store(false)
	for _, other := range c.Nodes {
		if other == lone {
			continue
		}
		// With the wrong cookie, neither side can connect again.
		_, cookieErr := lone.call(ctx, fmt.Sprintf("erlang set_cookie ['%s', cut_off]", other.Name))
		_, err := lone.call(ctx, fmt.Sprintf("erlang disconnect_node ['%s']", other.Name))
		if err := errors.Join(cookieErr, err); err != nil {
			return err
		}
	}
	return nil
}

// rejoin connects a node that was frozen or cut off to the others.
func (n *Node) rejoin(ctx context.Context) error {
	for _, other := range n.cluster.Nodes {
		if other == n {
			continue
		}
		_, cookieErr := n.call(ctx, fmt.Sprintf("erlang set_cookie ['%s', %s]", other.Name, n.cluster.id))
		_, err := n.call(ctx, fmt.Sprintf("net_adm ping ['%s']", other.Name))
		if err := errors.Join(cookieErr, err); err != nil {
			return err
		}
	}
	return n.admit(ctx)
}

// SplitShard splits the node's copy of a database's first shard, and no other copy.
func (n *Node) SplitShard(ctx context.Context, database string) error {
	body, err := json.Marshal(map[string]string{
		"type":  "split",
		"db":    database,
		"node":  n.Name,
		"range": "00000000-7fffffff",
	})
	if err != nil {
		return err
	}
	var started []struct{ ID string }
	if err := n.Do(ctx, "POST /_reshard/jobs", body, &started); err != nil {
		return err
	}

	job := "/_reshard/jobs/" + started[0].ID
	err = waitUntil(func() error {
		var found splitJob
		if err := n.Do(ctx, "GET "+job, nil, &found); err != nil || found.isInEffect() {
			return err
		}
		return fmt.Errorf("the split of %s is %s at %s", database, found.State, found.Step)
	}, ctx.Done())
	return errors.Join(err, n.Do(ctx, "DELETE "+job, nil, nil))
}

type splitJob struct {
	State string `json:"job_state"`
	Step  string `json:"split_state"`
}

// isInEffect reports whether the new shards have taken the old one's place.
// After another node was killed, the old file can stay open, and the job then fails to remove it.
func (j splitJob) isInEffect() bool {
	return j.State == "completed" || j.State == "failed" && j.Step == "wait_source_close"
}

// Only is a last layer that sends every request to this node, past the balancer.
func (n *Node) Only() Layer { return SendTo(n.URL) }
