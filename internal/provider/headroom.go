package provider

import (
	"context"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

const headroomBytes = 24 << 20

// roomyServer lets a plan collect garbage less often. The framework allocates megabytes for each
// resource and keeps almost none, so the heap stays small and the collector runs all the time.
// A block that is never touched raises its threshold by a fixed amount, where GOGC would multiply a large heap too.
type roomyServer struct {
	frameworkServer
	headroom atomic.Pointer[[headroomBytes]byte]
}

func newRoomyServer(framework frameworkServer) *roomyServer {
	server := &roomyServer{frameworkServer: framework}
	server.headroom.Store(new([headroomBytes]byte))
	return server
}

// ApplyResourceChange gives the room up, since copying data needs the memory more than the time.
func (s *roomyServer) ApplyResourceChange(
	ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	s.headroom.Store(nil)
	return s.frameworkServer.ApplyResourceChange(ctx, req)
}

// InvokeAction gives the room up too.
func (s *roomyServer) InvokeAction(
	ctx context.Context, req *tfprotov6.InvokeActionRequest,
) (*tfprotov6.InvokeActionServerStream, error) {
	s.headroom.Store(nil)
	return s.frameworkServer.InvokeAction(ctx, req)
}
