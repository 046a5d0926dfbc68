package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/encryption"
	"terraform-provider-cloudant/internal/objectstore"
	"terraform-provider-cloudant/internal/provider/diagnose"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/notice"
	"terraform-provider-cloudant/internal/provider/rules"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/provider/wiring"
	"terraform-provider-cloudant/internal/series"
)

type model struct {
	URL                types.String  `tfsdk:"url"`
	AuthType           types.String  `tfsdk:"auth_type"`
	APIKey             types.String  `tfsdk:"api_key"`
	Username           types.String  `tfsdk:"username"`
	Password           types.String  `tfsdk:"password"`
	CACertificate      types.String  `tfsdk:"ca_certificate"`
	RequestsPerSecond  types.Float64 `tfsdk:"requests_per_second"`
	DocumentsPerSecond types.Float64 `tfsdk:"documents_per_second"`
	Now                types.String  `tfsdk:"now"`
	Expire             types.Bool    `tfsdk:"expire"`
	AccountMovedFrom   types.String  `tfsdk:"account_moved_from"`
	RecreateMissing    types.Set     `tfsdk:"recreate_missing"`
	AllowWeakerCheck   types.Bool    `tfsdk:"allow_weaker_check"`
	Offline            types.Bool    `tfsdk:"offline"`
	ObjectStorage      types.Object  `tfsdk:"object_storage"`
	Policy             types.Object  `tfsdk:"policy"`
}

type objectStorageModel struct {
	Endpoint        types.String `tfsdk:"endpoint"`
	Region          types.String `tfsdk:"region"`
	AccessKeyID     types.String `tfsdk:"access_key_id"`
	SecretAccessKey types.String `tfsdk:"secret_access_key"`
	Profile         types.String `tfsdk:"profile"`
	APIKey          types.String `tfsdk:"api_key"`
	AuthURL         types.String `tfsdk:"auth_url"`
	AllowExpiration types.Bool   `tfsdk:"allow_expiration"`
	EncryptTo       types.List   `tfsdk:"encrypt_to"`
	DecryptionKeys  types.List   `tfsdk:"decryption_keys"`
}

type policyModel struct {
	MaxDatabases     types.Int64 `tfsdk:"max_databases"`
	AllowExemptions  types.Bool  `tfsdk:"allow_exemptions"`
	WarningsAsErrors types.Bool  `tfsdk:"warnings_as_errors"`
}

// knowsServer reports whether everything that a client needs is known.
func (m *model) knowsServer(ctx context.Context) bool {
	return values.AllKnown(ctx, m.URL, m.AuthType, m.APIKey, m.Username, m.Password, m.CACertificate)
}

func (m *model) toClientSettings() cloudant.Settings {
	return cloudant.Settings{
		URL:                m.URL.ValueString(),
		AuthType:           m.AuthType.ValueString(),
		APIKey:             m.APIKey.ValueString(),
		Username:           m.Username.ValueString(),
		Password:           m.Password.ValueString(),
		CACertificate:      m.CACertificate.ValueString(),
		RequestsPerSecond:  m.RequestsPerSecond.ValueFloat64(),
		DocumentsPerSecond: m.DocumentsPerSecond.ValueFloat64(),
	}
}

func (m *model) toSettings(ctx context.Context, diags *diag.Diagnostics) wiring.Settings {
	pinned, _ := series.ParseTime(m.Now.ValueString()) // validated; unset leaves it zero
	return wiring.Settings{
		Rules:            m.toRuleSettings(ctx, diags),
		Storage:          m.toStorageSettings(ctx, diags),
		Keys:             m.toKeys(ctx, diags),
		Clock:            wiring.Clock{Pinned: pinned},
		ProviderSettings: m.toProviderSettings(ctx, diags),
		Gate: lifecycle.Settings{
			MovedFrom:        m.AccountMovedFrom.ValueString(),
			Offline:          m.Offline.ValueBool(),
			RecreateMissing:  values.Strings(m.RecreateMissing),
			AllowWeakerCheck: m.AllowWeakerCheck.ValueBool(),
		},
		// An unknown value counts as false: nothing expires on a guess.
		Expire: m.Expire.IsNull() || m.Expire.ValueBool(),
	}
}

func (m *model) toRuleSettings(ctx context.Context, diags *diag.Diagnostics) rules.Settings {
	policy := values.DecodeObject[policyModel](ctx, m.Policy, diags)

	settings := rules.DefaultSettings()
	settings.LimitUnknown = m.Policy.IsUnknown() || policy.MaxDatabases.IsUnknown()
	settings.WarningsAsErrors = policy.WarningsAsErrors.ValueBool()
	if values.IsSet(policy.MaxDatabases) {
		settings.MaxDatabases = policy.MaxDatabases.ValueInt64()
	}
	if values.IsSet(policy.AllowExemptions) {
		settings.AllowExemptions = policy.AllowExemptions.ValueBool()
	}
	return settings
}

func (m *model) toStorageSettings(ctx context.Context, diags *diag.Diagnostics) objectstore.Settings {
	storage := values.DecodeObject[objectStorageModel](ctx, m.ObjectStorage, diags)
	return objectstore.Settings{
		Endpoint:        storage.Endpoint.ValueString(),
		Region:          storage.Region.ValueString(),
		AccessKeyID:     storage.AccessKeyID.ValueString(),
		SecretAccessKey: storage.SecretAccessKey.ValueString(),
		Profile:         storage.Profile.ValueString(),
		APIKey:          storage.APIKey.ValueString(),
		AuthURL:         storage.AuthURL.ValueString(),
		AllowExpiration: storage.AllowExpiration.ValueBool(),
	}
}

func (m *model) toKeys(ctx context.Context, diags *diag.Diagnostics) encryption.Keys {
	storage := values.DecodeObject[objectStorageModel](ctx, m.ObjectStorage, diags)
	keys := encryption.Keys{
		AreUnknown: m.ObjectStorage.IsUnknown() || !values.AllKnown(ctx, storage.EncryptTo, storage.DecryptionKeys),
	}
	addKeys(storage.EncryptTo, "encrypt_to", keys.EncryptTo, diags)
	addKeys(storage.DecryptionKeys, "decryption_keys", keys.DecryptWith, diags)
	return keys
}

// addKeys takes a null for a bad key, since leaving it out could turn encryption off.
func addKeys(list types.List, name string, add func(text string) error, diags *diag.Diagnostics) {
	for i, element := range list.Elements() {
		key, _ := element.(types.String)
		if key.IsUnknown() {
			continue
		}
		if err := add(key.ValueString()); err != nil {
			diags.Append(diagnose.Invalid(path.Root("object_storage").AtName(name).AtListIndex(i), err))
		}
	}
}

func (m *model) toProviderSettings(ctx context.Context, diags *diag.Diagnostics) types.Object {
	maxDatabases := values.DecodeObject[policyModel](ctx, m.Policy, diags).MaxDatabases
	if m.Policy.IsUnknown() {
		maxDatabases = types.Int64Unknown()
	}
	allowExpiration := values.DecodeObject[objectStorageModel](ctx, m.ObjectStorage, diags).AllowExpiration
	if m.ObjectStorage.IsUnknown() {
		allowExpiration = types.BoolUnknown()
	}
	return notice.Settings{
		MaxDatabases:     maxDatabases,
		AllowExpiration:  allowExpiration,
		AllowWeakerCheck: m.AllowWeakerCheck,
		RecreateMissing:  m.RecreateMissing,
		AccountMovedFrom: m.AccountMovedFrom,
	}.Value()
}
