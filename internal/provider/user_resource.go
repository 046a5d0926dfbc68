package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/jsonvalue"
)

var (
	_ resource.ResourceWithModifyPlan  = userResource{}
	_ resource.ResourceWithImportState = userResource{}
	_ resource.ResourceWithIdentity    = userResource{}
)

type userResource struct {
	*run
	address
}

func newUserResource(r *run) resource.Resource {
	return userResource{r, address{"cloudant_user", []addressPart{{attribute: "name", check: checkUserName}}}}
}

type userModel struct {
	Name            types.String `tfsdk:"name"`
	Roles           types.Set    `tfsdk:"roles"`
	Password        types.String `tfsdk:"password_wo"`
	PasswordVersion types.Int64  `tfsdk:"password_wo_version"`
	Rev             types.String `tfsdk:"rev"`
}

func (m *userModel) id() string { return cloudant.UserID(m.Name.ValueString()) }

func checkUserName(name string) error {
	if strings.HasPrefix(name, "_") || strings.Contains(name, ":") {
		return fmt.Errorf("%q starts with an underscore or has a colon, and the server allows neither; give the bare name", name)
	}
	return checkNotEmpty(name)
}

func checkUserRole(role string) error {
	if strings.HasPrefix(role, "_") {
		return fmt.Errorf("%q starts with an underscore, which the server reserves for its own roles; choose another", role)
	}
	return nil
}

func (r userResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	roles := stringSetAttribute("The user's roles, for `cloudant_database_security` to name.")
	roles.Validators = append(roles.Validators, setvalidator.ValueStringsAre(stringCheck(checkUserRole)))
	resp.Schema = schema.Schema{
		MarkdownDescription: "A user in the `_users` database, which is created if need be. On Cloudant, such users reach only databases whose security sets `couchdb_auth_only`.",
		Attributes: attributes{
			"name":  nameAttribute("The user's name.", checkUserName),
			"roles": roles,
			"password_wo": schema.StringAttribute{Optional: true, WriteOnly: true, Sensitive: true, Validators: checkedBy(checkNotEmpty),
				MarkdownDescription: "The password, which a new user requires. It is never in the plan or the state. Each plan checks it against the server's hash."},
			"password_wo_version": secretVersionAttribute("password"),
			"rev":                 schema.StringAttribute{Computed: true, MarkdownDescription: "The revision of the user's document."},
		},
	}
}

func (r userResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := modelOf[userModel](ctx, req.Plan)
	if plan == nil {
		return
	}
	password := modelOf[userModel](ctx, req.Config).Password
	if req.State.Raw.IsNull() && password.IsNull() {
		resp.Diagnostics.Append(invalid(path.Root("password_wo"), errors.New("a new user needs a password; set it, or import the user if it exists"))...)
	}
	if plan.Rev.IsUnknown() || password.IsNull() || !plan.PasswordVersion.IsNull() || r.client == nil {
		return
	}
	stored, err := r.storedSecrets(ctx, cloudant.UsersDatabase, plan.id())
	resp.Diagnostics.Append(failed("Cannot read user "+plan.Name.String(), err)...)
	if user, _ := jsonvalue.Decode[cloudant.User](stored.Value); !user.HasPassword(password.ValueString()) {
		plan.Rev = types.StringUnknown()
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func (r userResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := modelOf[userModel](ctx, req.Plan)
	owner := ownerOf(ctx, resp.Private, plan.id())
	err := r.client.EnsureDatabase(ctx, cloudant.UsersDatabase)
	if err == nil {
		err = r.put(ctx, plan, modelOf[userModel](ctx, req.Config).Password.ValueString(), func(same bool) error {
			if !same {
				return r.alreadyExists("the user "+plan.Name.String()+" already exists with other roles or another password", plan.Name.ValueString())
			}
			return owner.Claim(ctx, r.client, cloudant.UsersDatabase)
		})
	}
	if resp.Diagnostics.Append(failed("Cannot create user "+plan.Name.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

func (r userResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, password := modelOf[userModel](ctx, req.Plan), modelOf[userModel](ctx, req.Config).Password.ValueString()
	if !plan.PasswordVersion.IsNull() && plan.PasswordVersion.Equal(modelOf[userModel](ctx, req.State).PasswordVersion) {
		password = ""
	}
	err := r.put(ctx, plan, password, func(bool) error { return nil })
	if resp.Diagnostics.Append(failed("Cannot update user "+plan.Name.String(), err)...); err == nil {
		resp.Diagnostics.Append(r.save(ctx, &resp.State, resp.Identity, plan)...)
	}
}

// put leaves a password that is already right, since hashing it again would end the user's sessions.
func (r userResource) put(ctx context.Context, plan *userModel, password string, ifExists func(same bool) error) error {
	defer r.lock(cloudant.UsersDatabase, plan.id())()
	return cloudant.RetryConflicts(ctx, func() error {
		stored, err := r.client.FindDocument(ctx, cloudant.UsersDatabase, plan.id())
		if err != nil {
			return err
		}
		rev, roles, newPassword := stored.Rev(), stringsOf(plan.Roles), password
		user, _ := jsonvalue.Decode[cloudant.User](stored.Value) // what does not decode differs
		if user.HasPassword(password) {
			newPassword = ""
		}
		same := stored.Exists() && newPassword == "" && user.HasRoles(roles)
		if stored.Exists() {
			err = ifExists(same)
		}
		if err == nil && !same {
			rev, err = r.client.PutDocument(ctx, cloudant.UserWrite(stored, plan.Name.ValueString(), roles, newPassword))
		}
		plan.Rev = types.StringValue(rev)
		return err
	})
}

func (r userResource) Read(ctx context.Context, _ resource.ReadRequest, resp *resource.ReadResponse) {
	refresh(ctx, r.run, r.address, resp, func(m *userModel) error {
		stored, err := r.readSecrets(ctx, cloudant.UsersDatabase, m.id())
		if err != nil {
			return err
		}
		user, err := jsonvalue.Decode[cloudant.User](stored.Value)
		m.Roles, m.Rev = presentStringSet(ctx, user.Roles), types.StringValue(stored.Rev())
		return err
	})
}

func (r userResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := modelOf[userModel](ctx, req.State)
	defer r.lock(cloudant.UsersDatabase, state.id())()
	err := r.unlessSucceeded(ctx, req.Private, cloudant.UsersDatabase, state.id(), func() error {
		return r.client.DeleteDocument(ctx, cloudant.UsersDatabase, state.id())
	})
	resp.Diagnostics.Append(failed("Cannot delete user "+state.Name.String(), err)...)
}
