package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/resource"
)

// foreignState holds the attributes that name an object in other providers' states.
// The rest cannot be trusted, and is read from the server as for an import.
type foreignState struct {
	ID       string `json:"id"`
	DB       string `json:"db"`
	Database string `json:"database"`
	Name     string `json:"name"`
}

func (r databaseResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{
		r.moverFrom("ibm_cloudant_database", func(s foreignState) []string { return []string{s.DB} }),
		r.moverFrom("couchdb_database", func(s foreignState) []string { return []string{s.ID} }),
	}
}

func (r designDocumentResource) MoveState(context.Context) []resource.StateMover {
	return []resource.StateMover{
		r.moverFrom("couchdb_database_design_document", func(s foreignState) []string { return []string{s.Database, s.Name} }),
	}
}

func (a address) moverFrom(sourceType string, addressIn func(foreignState) []string) resource.StateMover {
	return resource.StateMover{StateMover: func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if req.SourceTypeName != sourceType || req.SourceRawState == nil {
			return
		}
		var source foreignState
		var values []string
		err := json.Unmarshal(req.SourceRawState.JSON, &source)
		if err == nil {
			values, err = a.parse(addressIn(source))
		}
		if resp.Diagnostics.Append(failed("Cannot move "+sourceType+" to "+a.typeName, err)...); err == nil {
			resp.Diagnostics.Append(a.start(ctx, &resp.TargetState, resp.TargetIdentity, values...)...)
		}
	}}
}
