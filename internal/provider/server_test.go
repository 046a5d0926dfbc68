package provider

import (
	"context"
	"runtime"
	"testing"
	"weak"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

type cargoKey struct{}

// keepsContext reports whether a server still holds a call's context after the call.
func keepsContext(t *testing.T, server tfprotov6.ProviderServer) bool {
	t.Helper()
	cargo := new([1024]byte)
	watched := weak.Make(cargo)
	ctx := context.WithValue(context.Background(), cargoKey{}, cargo)
	request := &tfprotov6.ValidateResourceConfigRequest{TypeName: "cloudant_database"}
	if _, err := server.ValidateResourceConfig(ctx, request); err != nil {
		t.Fatal(err)
	}
	runtime.GC()
	isKept := watched.Value() != nil
	runtime.KeepAlive(server)
	return isKept
}

func TestTheFrameworkStillKeepsContexts(t *testing.T) {
	if !keepsContext(t, newFrameworkServer("test", nil)) {
		t.Error("the framework now lets go of a call's context: delete releasingServer and these tests")
	}
}

func TestTheServerLetsGoOfContexts(t *testing.T) {
	if keepsContext(t, NewServer("test", nil)) {
		t.Error("a call's context outlives the call")
	}
}
