package provider

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/ownership"
)

// privateState is the part of a resource's state that only the provider sees.
type privateState interface {
	GetKey(context.Context, string) ([]byte, diag.Diagnostics)
	SetKey(context.Context, string, []byte) diag.Diagnostics
}

// privateKey names one typed entry of private state.
type privateKey[T any] string

// get returns nil if there is no such entry.
func (k privateKey[T]) get(ctx context.Context, private privateState) *T {
	text, _ := private.GetKey(ctx, string(k)) // only a reserved key fails
	var value *T
	if json.Unmarshal(text, &value) != nil {
		return nil
	}
	return value
}

func (k privateKey[T]) set(ctx context.Context, private privateState, value *T) diag.Diagnostics {
	text, err := json.Marshal(value)
	if err != nil {
		return failed("Cannot save private state", err)
	}
	return private.SetKey(ctx, string(k), text)
}

// predecessor is what a replacement will destroy. Terraform plans a replacement
// twice, and the second time passes on nothing of the old object but private state.
type predecessor struct {
	Databases    []string `json:"databases,omitempty"`
	ForceDestroy bool     `json:"force_destroy,omitempty"`
}

func (p *predecessor) databases() []string {
	if p == nil {
		return nil
	}
	return p.Databases
}

const (
	predecessorKey privateKey[predecessor] = "predecessor"
	sinceKey       privateKey[time.Time]   = "since"
)

// ownerOf returns a resource's hold on its object, which starts with the first call.
func ownerOf(ctx context.Context, private privateState, subject string) ownership.Owner {
	since := sinceKey.get(ctx, private)
	if since == nil {
		since = new(time.Now().UTC())
		matchesSchema(sinceKey.set(ctx, private, since))
	}
	return ownership.Owner{Subject: subject, Since: *since}
}

// unlessSucceeded removes an object, unless a replacement that was created first has adopted it.
func (r *run) unlessSucceeded(ctx context.Context, private privateState, database, subject string, remove func() error) error {
	if since := sinceKey.get(ctx, private); since != nil {
		if succeeded, err := (ownership.Owner{Subject: subject, Since: *since}).Succeeded(ctx, r.client, database); succeeded || err != nil {
			return err
		}
	}
	return cloudant.IgnoreNotFound(remove())
}
