package user

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/values"
)

var resourceAddress = address.Address{
	TypeName: "cloudant_user",
	Parts:    []address.Part{{Attribute: "name", Check: checkName}},
}

type model struct {
	Name  types.String `tfsdk:"name"`
	Roles types.Set    `tfsdk:"roles"`
	// Password is write-only, so only the configuration has it.
	Password        types.String `tfsdk:"password_wo"`
	PasswordVersion types.Int64  `tfsdk:"password_wo_version"`
	Rev             types.String `tfsdk:"rev"`
}

func (m *model) documentID() string {
	return cloudant.UserID(m.Name.ValueString())
}

func (m *model) object() lifecycle.Object {
	return lifecycle.Object{
		Address:  resourceAddress,
		Database: cloudant.UsersDatabase,
		Lock:     lifecycle.DocumentLock(cloudant.UsersDatabase, m.documentID()),
		Subject:  m.documentID(),
	}
}

// toAPI returns the write that gives a stored user, who may be absent, the model's roles
// and a password, and whether that changes anything. An empty password keeps the stored one.
func (m *model) toAPI(stored cloudant.Document, password string) (write cloudant.Write, changes bool) {
	user := userIn(stored)
	if user.HasPassword(password) {
		password = "" // hashing it again would end the user's sessions
	}
	roles := values.Strings(m.Roles)
	changes = !stored.Exists() || password != "" || !user.HasRoles(roles)
	return cloudant.UserWrite(stored, m.Name.ValueString(), roles, password), changes
}

func (m *model) fromAPI(stored cloudant.Document) error {
	user, err := cloudant.ReadUser(stored)
	if err != nil {
		return err
	}
	m.Roles = values.StringSet(user.Roles)
	m.Rev = types.StringValue(stored.Rev())
	return nil
}

// keepsPasswordOf reports whether password_wo_version is set, and is the same as in the state.
func (m *model) keepsPasswordOf(state *model) bool {
	return !m.PasswordVersion.IsNull() && m.PasswordVersion.Equal(state.PasswordVersion)
}

// userIn decodes a document for a comparison, in which a field that does not decode just differs.
func userIn(stored cloudant.Document) cloudant.User {
	user, _ := cloudant.ReadUser(stored)
	return user
}

func checkName(name string) error {
	if strings.HasPrefix(name, "_") || strings.Contains(name, ":") {
		return fmt.Errorf("%q starts with an underscore or has a colon, "+
			"and the server allows neither; give the bare name", name)
	}
	return attribute.NotEmpty(name)
}

func checkRole(role string) error {
	if strings.HasPrefix(role, "_") {
		return fmt.Errorf("%q starts with an underscore, "+
			"which the server reserves for its own roles; choose another", role)
	}
	return nil
}
