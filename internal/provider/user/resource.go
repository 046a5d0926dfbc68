// Package user serves cloudant_user, a login in the _users database.
package user

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/provider/address"
	"terraform-provider-cloudant/internal/provider/attribute"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/secrets"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
)

var (
	_ resource.ResourceWithConfigure   = (*userResource)(nil)
	_ resource.ResourceWithModifyPlan  = (*userResource)(nil)
	_ resource.ResourceWithImportState = (*userResource)(nil)
	_ resource.ResourceWithIdentity    = (*userResource)(nil)
)

var errNoPassword = errors.New("a new user needs a password; set it, or import the user if it exists")

type userResource struct {
	address.Address

	client  *cloudant.Client
	gate    *lifecycle.Gate
	secrets *secrets.Documents
}

// NewResource returns the resource cloudant_user.
func NewResource() resource.Resource {
	return &userResource{Address: resourceAddress}
}

func (r *userResource) Configure(_ context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	parts := wiring.From(req.ProviderData, &resp.Diagnostics)
	r.client = parts.Client
	r.gate = parts.Gate
	r.secrets = parts.Secrets
}

func (r *userResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	roles := attribute.StringSet("The user's roles, for `cloudant_database_security` to name.")
	roles.Validators = append(roles.Validators, setvalidator.ValueStringsAre(attribute.Check(checkRole)))

	resp.Schema = schema.Schema{
		MarkdownDescription: "A user in the `_users` database, which is created if need be. " +
			"On Cloudant, such users reach only databases whose security sets `couchdb_auth_only`.",
		Attributes: attribute.Map{
			"name":  attribute.Name("The user's name.", checkName),
			"roles": roles,
			"password_wo": schema.StringAttribute{
				MarkdownDescription: "The password, which a new user requires. " +
					"It is never in the plan or the state. " +
					"Each plan checks it against the server's hash.",
				Optional:   true,
				WriteOnly:  true,
				Sensitive:  true,
				Validators: attribute.CheckedBy(attribute.NotEmpty),
			},
			"password_wo_version": secrets.VersionAttribute("password"),
			"rev": schema.StringAttribute{
				MarkdownDescription: "The revision of the user's document.",
				Computed:            true,
			},
		},
	}
}

// ModifyPlan plans an update if the server has another password, since no diff shows that.
func (r *userResource) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	if _, ok := r.gate.BeginPlan(ctx, req, resp, cmp.Or(state, plan, &model{}).object()); !ok {
		return
	}
	if r.client != nil && r.client.IsGen2(ctx) {
		resp.Diagnostics.Append(diagnose.Warning("A user grants nothing on Gen 2",
			"This is a Gen 2 instance, where only IAM logs in. The user is saved, but cannot log in. "+
				"Give the application a service id with an IAM policy."))
	}

	if config.Password.IsNull() {
		if state == nil {
			resp.Diagnostics.Append(diagnose.Invalid(path.Root("password_wo"), errNoPassword))
		}
		return
	}
	writesAnyway := plan.Rev.IsUnknown()
	followsVersion := !plan.PasswordVersion.IsNull()
	if writesAnyway || followsVersion || r.client == nil {
		return
	}

	stored, err := r.secrets.Recall(ctx, cloudant.UsersDatabase, plan.documentID())
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure("Cannot read user "+plan.Name.String(), err))
		return
	}
	user := userIn(stored)
	if !user.CanCheckPassword() {
		resp.Diagnostics.Append(diagnose.Warning("A password cannot be checked: "+plan.Name.String(),
			"The server stores the password of %s in a way that the provider does not know, so every apply sets it again. "+
				"Set password_wo_version, and change that with the password.", plan.Name))
	}
	if !user.HasPassword(config.Password.ValueString()) {
		plan.Rev = types.StringUnknown()
		resp.Diagnostics.Append(resp.Plan.Set(ctx, plan)...)
	}
}

func (r *userResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	summary := "Cannot create user " + plan.Name.String()
	lock, ok := r.gate.BeginCreate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	if err := r.client.EnsureDatabase(ctx, cloudant.UsersDatabase); err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	err := cloudant.RetryConflicts(ctx, func() error {
		return r.createOrAdopt(ctx, lock, plan, config.Password.ValueString())
	})
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// createOrAdopt writes a new user, and sets the plan's rev.
// A user who exists is adopted if nothing would change, and is otherwise left alone.
func (r *userResource) createOrAdopt(ctx context.Context, lock *lifecycle.Lock, plan *model, password string) error {
	stored, err := r.client.FindDocument(ctx, cloudant.UsersDatabase, plan.documentID())
	if err != nil {
		return err
	}
	write, changes := plan.toAPI(stored, password)
	switch {
	case !stored.Exists():
		return r.put(ctx, plan, write)
	case changes:
		situation := fmt.Sprintf("the user %s already exists with other roles or another password", plan.Name)
		return r.AlreadyExists(situation, plan.Name.ValueString())
	default:
		plan.Rev = types.StringValue(stored.Rev())
		return lock.Claim(ctx, cloudant.UsersDatabase)
	}
}

func (r *userResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	lifecycle.Refresh(ctx, r.gate, req, resp, lifecycle.Reader[model]{
		State:  state,
		Object: state.object,
		Load: func() error {
			stored, err := r.secrets.Read(ctx, cloudant.UsersDatabase, state.documentID())
			if err != nil {
				return err
			}
			return state.fromAPI(stored)
		},
	})
}

func (r *userResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	config := values.Decode[model](ctx, req.Config, &resp.Diagnostics)
	plan := values.Decode[model](ctx, req.Plan, &resp.Diagnostics)
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	summary := "Cannot update user " + plan.Name.String()
	lock, ok := r.gate.BeginUpdate(ctx, req, resp, plan.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	password := config.Password.ValueString()
	if plan.keepsPasswordOf(state) {
		password = ""
	}
	err := cloudant.RetryConflicts(ctx, func() error {
		return r.update(ctx, plan, password)
	})
	if err != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
		return
	}
	resp.Diagnostics.Append(r.Save(ctx, &resp.State, resp.Identity, plan)...)
}

// update writes the user if anything changes, and sets the plan's rev.
func (r *userResource) update(ctx context.Context, plan *model, password string) error {
	stored, err := r.client.FindDocument(ctx, cloudant.UsersDatabase, plan.documentID())
	if err != nil {
		return err
	}
	write, changes := plan.toAPI(stored, password)
	if !changes {
		plan.Rev = types.StringValue(stored.Rev())
		return nil
	}
	return r.put(ctx, plan, write)
}

// put sends a write, and sets the plan's rev.
func (r *userResource) put(ctx context.Context, plan *model, write cloudant.Write) error {
	rev, err := r.client.PutDocument(ctx, write)
	if err != nil {
		return err
	}
	plan.Rev = types.StringValue(rev)
	return nil
}

func (r *userResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := values.Decode[model](ctx, req.State, &resp.Diagnostics)
	summary := "Cannot delete user " + state.Name.String()
	lock, ok := r.gate.BeginDelete(ctx, req, resp, state.object(), summary)
	if !ok {
		return
	}
	defer lock.Release()

	err := r.client.DeleteDocument(ctx, cloudant.UsersDatabase, state.documentID())
	if cloudant.IgnoreNotFound(err) != nil {
		resp.Diagnostics.Append(diagnose.Failure(summary, err))
	}
}
