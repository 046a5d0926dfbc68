package provider

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-cloudant/internal/ownership"
)

// frameworkServer is the part of the plugin protocol that this provider serves.
type frameworkServer interface {
	tfprotov6.ProviderServer
	tfprotov6.ListResourceServer
	tfprotov6.ActionServer
}

// NewServer returns the provider as Terraform talks to it.
func NewServer(version string, journal *ownership.Journal) tfprotov6.ProviderServer {
	server := providerserver.NewProtocol6(newProvider(version, journal))()
	if framework, ok := server.(frameworkServer); ok {
		return leanServer{framework}
	}
	return server
}

// leanServer stops a leak. The framework keeps every call's context until the process ends,
// and with it the call's loggers and buffers: tens of megabytes for a thousand resources.
type leanServer struct{ frameworkServer }

// callContext lets go of its parent when the call ends.
type callContext struct {
	parent atomic.Pointer[context.Context]
}

func (c *callContext) Deadline() (time.Time, bool) { return (*c.parent.Load()).Deadline() }
func (c *callContext) Done() <-chan struct{}       { return (*c.parent.Load()).Done() }
func (c *callContext) Err() error                  { return (*c.parent.Load()).Err() }
func (c *callContext) Value(key any) any           { return (*c.parent.Load()).Value(key) }

func leanly[Request, Response any](ctx context.Context, call func(context.Context, Request) (Response, error), request Request) (Response, error) {
	live, cancel := context.WithCancel(ctx)
	held := &callContext{}
	held.parent.Store(&live)
	defer func() {
		cancel()
		ended, end := context.WithCancel(context.Background())
		end()
		held.parent.Store(&ended)
	}()
	return call(held, request)
}

func (s leanServer) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return leanly(ctx, s.frameworkServer.ValidateResourceConfig, req)
}

func (s leanServer) UpgradeResourceState(ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return leanly(ctx, s.frameworkServer.UpgradeResourceState, req)
}

func (s leanServer) UpgradeResourceIdentity(ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	return leanly(ctx, s.frameworkServer.UpgradeResourceIdentity, req)
}

func (s leanServer) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return leanly(ctx, s.frameworkServer.ReadResource, req)
}

func (s leanServer) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return leanly(ctx, s.frameworkServer.PlanResourceChange, req)
}

func (s leanServer) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return leanly(ctx, s.frameworkServer.ApplyResourceChange, req)
}
