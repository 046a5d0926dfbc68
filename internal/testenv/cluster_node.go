package testenv

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
)

// Node is one node of a cluster. Its own URL passes by the balancer.
type Node struct {
	*CouchDB
	Name string

	cluster *Cluster
	// serving is set while the balancer sends it requests.
	serving  atomic.Bool
	isFrozen bool
}

// Kill ends the node as a crash would.
func (n *Node) Kill() {
	n.serving.Store(false)
	n.kill()
}

// Restart starts a node that was killed, on the data that it had.
func (n *Node) Restart(ctx context.Context) error {
	if n.isRunning() {
		return nil
	}
	if err := n.boot(ctx); err != nil {
		return err
	}
	return n.admit(ctx)
}

func (n *Node) boot(ctx context.Context) error {
	return n.launch(ctx, n.cluster.environment(), func() error {
		return n.Do(ctx, "GET /_membership", nil, nil)
	})
}

// admit gives the node requests once it has found the others. It may not have caught up.
func (n *Node) admit(ctx context.Context) error {
	err := waitUntil(func() error { return n.checkMembership(ctx) }, ctx.Done())
	n.serving.Store(err == nil)
	return err
}

func (n *Node) checkMembership(ctx context.Context) error {
	var membership struct {
		Connected []string `json:"all_nodes"`
		Joined    []string `json:"cluster_nodes"`
	}
	if err := n.Do(ctx, "GET /_membership", nil, &membership); err != nil {
		return err
	}
	for _, other := range n.cluster.Nodes {
		found := slices.Contains(membership.Connected, other.Name) && slices.Contains(membership.Joined, other.Name)
		if other.isRunning() && !found {
			return fmt.Errorf("%s has not found %s", n.Name, other.Name)
		}
	}
	return nil
}

// call runs an Erlang function on the node, given as "module function [arguments]".
func (n *Node) call(ctx context.Context, function string) (string, error) {
	return n.erlCall(ctx, "", "-a", function)
}

// evaluate runs an Erlang expression on the node.
func (n *Node) evaluate(ctx context.Context, expression string) error {
	result, err := n.erlCall(ctx, expression+".\n", "-e")
	if err == nil && !strings.HasPrefix(result, "{ok,") {
		return fmt.Errorf("%s on %s: %s", expression, n.Name, result)
	}
	return err
}

func (n *Node) erlCall(ctx context.Context, input string, arguments ...string) (string, error) {
	program, err := erlangTool(ctx, "erl_call")
	if err != nil {
		return "", err
	}
	command := exec.CommandContext(ctx, program, append([]string{"-name", n.Name, "-c", n.cluster.id, "-R"}, arguments...)...)
	command.Stdin = strings.NewReader(input)
	command.Env = append(os.Environ(), n.cluster.environment()...)
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s on %s: %w\n%s\nThe node's log:\n%s", arguments, n.Name, err, output, n.output())
	}
	return strings.TrimSpace(string(output)), nil
}

// newBalancer sends requests to the nodes in turn, and passes over those that are down.
func newBalancer(cluster *Cluster) http.Handler {
	var turn atomic.Int64
	nextNode := func() *Node {
		var node *Node
		for range clusterSize {
			node = cluster.Nodes[turn.Add(1)%clusterSize]
			if node.serving.Load() {
				break
			}
		}
		return node
	}
	return forward(func() string { return nextNode().URL })
}
