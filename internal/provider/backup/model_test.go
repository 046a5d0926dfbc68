package backup

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/archive"
	"terraform-provider-cloudant/internal/provider/values"
	"terraform-provider-cloudant/internal/testenv/expect"
)

func applied() *model {
	return &model{
		Database:   types.StringValue("orders"),
		ArchiveURL: types.StringValue("s3://b/x"),
		Triggers:   values.StringMap(map[string]string{"day": "1"}),
		KeepDays:   types.Int64Value(35),
	}
}

func TestWhatAChangeOfSettingsDoes(t *testing.T) {
	unknownDay := types.MapValueMust(types.StringType, map[string]attr.Value{"day": types.StringUnknown()})
	for name, test := range map[string]struct {
		change    func(plan, state *model)
		isDue     bool
		keepDays  int64
		keepsLess bool
	}{
		"none": {
			change:   func(_, _ *model) {},
			keepDays: 35,
		},
		"the URL's spelling": {
			change:   func(plan, _ *model) { plan.ArchiveURL = types.StringValue("s3://b/x/") },
			keepDays: 35,
		},
		"another folder": {
			change: func(plan, _ *model) { plan.ArchiveURL = types.StringValue("s3://b/y") },
			isDue:  true,
		},
		"an unknown folder": {
			change: func(plan, _ *model) { plan.ArchiveURL = types.StringUnknown() },
			isDue:  true,
		},
		"another database": {
			change: func(plan, _ *model) { plan.Database = types.StringValue("customers") },
			isDue:  true,
		},
		"an unknown trigger": {
			change:   func(plan, _ *model) { plan.Triggers = unknownDay },
			isDue:    true,
			keepDays: 35,
		},
		"fewer days": {
			change:    func(plan, _ *model) { plan.KeepDays = types.Int64Value(3) },
			keepDays:  35,
			keepsLess: true,
		},
		"more days": {
			change:   func(plan, _ *model) { plan.KeepDays = types.Int64Value(90) },
			keepDays: 90,
		},
		"days are set": {
			change:    func(_, state *model) { state.KeepDays = types.Int64Null() },
			keepsLess: true,
		},
		"days are taken out": {
			change: func(plan, _ *model) { plan.KeepDays = types.Int64Null() },
		},
	} {
		t.Run(name, func(t *testing.T) {
			plan := applied()
			state := applied()
			test.change(plan, state)
			if got := plan.isDue(state); got != test.isDue {
				t.Errorf("isDue is %t", got)
			}
			if days := plan.keeping(state).Days; days != test.keepDays {
				t.Errorf("it keeps %d days", days)
			}
			if got := plan.keepsLess(state); got != test.keepsLess {
				t.Errorf("keepsLess is %t", got)
			}
		})
	}
}

func TestWhatAChangeOfPatternsDoes(t *testing.T) {
	ofAccount := func(departedDays types.Int64, patterns ...string) *model {
		m := applied()
		m.Database = types.StringNull()
		m.Databases = values.StringSet(patterns)
		m.ExcludeDatabases = values.StringSet(nil)
		m.KeepDepartedDays = departedDays
		return m
	}
	state := ofAccount(types.Int64Value(90), "*")

	expect.Equal(t, ofAccount(state.KeepDepartedDays, "*", "_users").isDue(state), true)
	shorter := ofAccount(types.Int64Value(1), "*")
	expect.Equal(t, shorter.isDue(state), false)
	expect.Equal(t, shorter.keepsDepartedLess(state), true)
	expect.Equal(t, shorter.keeping(state), archive.Keeping{Days: 35, DepartedDays: 90})
	expect.Equal(t, shorter.keeping(ofAccount(types.Int64Null(), "*")), archive.Keeping{Days: 35})
	expect.Equal(t, shorter.keeping(nil), archive.Keeping{})
}
