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
	server := newFrameworkServer(version, journal)
	if framework, ok := server.(frameworkServer); ok {
		return releasingServer{patientServer{framework}}
	}
	return server
}

func newFrameworkServer(version string, journal *ownership.Journal) tfprotov6.ProviderServer {
	return providerserver.NewProtocol6(&cloudantProvider{version: version, journal: journal})()
}

// releasingServer stops a leak. The framework keeps every call's context until the process ends,
// and with it the call's loggers and buffers: tens of megabytes for a thousand resources.
// A test fails when the framework no longer does so.
type releasingServer struct{ frameworkServer }

// callContext lets go of its parent when the call ends.
type callContext struct {
	parent atomic.Pointer[context.Context]
}

func (c *callContext) Deadline() (time.Time, bool) { return (*c.parent.Load()).Deadline() }
func (c *callContext) Done() <-chan struct{}       { return (*c.parent.Load()).Done() }
func (c *callContext) Err() error                  { return (*c.parent.Load()).Err() }
func (c *callContext) Value(key any) any           { return (*c.parent.Load()).Value(key) }

// borrow returns a context that stands for ctx until release is called, and has ended after that.
func borrow(ctx context.Context) (borrowed context.Context, release func()) {
	live, cancel := context.WithCancel(ctx)
	held := &callContext{}
	held.parent.Store(&live)
	return held, func() {
		cancel()
		ended, end := context.WithCancel(context.Background())
		end()
		held.parent.Store(&ended)
	}
}

func (s releasingServer) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	ctx, release := borrow(ctx)
	defer release()
	return s.frameworkServer.ValidateResourceConfig(ctx, req)
}

func (s releasingServer) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	ctx, release := borrow(ctx)
	defer release()
	return s.frameworkServer.UpgradeResourceState(ctx, req)
}

func (s releasingServer) UpgradeResourceIdentity(
	ctx context.Context, req *tfprotov6.UpgradeResourceIdentityRequest,
) (*tfprotov6.UpgradeResourceIdentityResponse, error) {
	ctx, release := borrow(ctx)
	defer release()
	return s.frameworkServer.UpgradeResourceIdentity(ctx, req)
}

func (s releasingServer) ReadResource(
	ctx context.Context, req *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	ctx, release := borrow(ctx)
	defer release()
	return s.frameworkServer.ReadResource(ctx, req)
}

func (s releasingServer) PlanResourceChange(
	ctx context.Context, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	ctx, release := borrow(ctx)
	defer release()
	return s.frameworkServer.PlanResourceChange(ctx, req)
}

func (s releasingServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	ctx, release := borrow(ctx)
	defer release()
	return s.frameworkServer.ApplyResourceChange(ctx, req)
}
