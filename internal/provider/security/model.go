package security

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/lifecycle"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_database_security",
	Parts:    []address.Part{address.DatabasePart()},
}

type model struct {
	Content
	Database types.String `tfsdk:"database"`
}

func (m *model) object() lifecycle.Object {
	database := m.Database.ValueString()
	return lifecycle.Object{
		Address:  resourceAddress,
		Database: database,
		Lock:     lifecycle.SecurityLock(database),
		Subject:  "_security",
	}
}
