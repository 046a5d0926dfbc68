package series

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/members"
	"terraform-provider-cloudant/internal/provider/modeltest"
	"terraform-provider-cloudant/internal/series"
)

var midJune = time.Date(2026, time.June, 15, 0, 0, 0, 0, time.UTC)

func modelOf(t *testing.T, attributes string) *model {
	t.Helper()
	return modeltest.Decode[model](t, modeltest.Resource(t, NewResource(), attributes))
}

// monthly returns the series e by month, with further attributes.
func monthly(t *testing.T, attributes string) *model {
	t.Helper()
	return modelOf(t, `{"prefix": "e", "period": "month", `+attributes+`}`)
}

func TestEverySettingReachesTheSchedule(t *testing.T) {
	got := monthly(t, `"name_format": "{prefix}-{yyyy}{mm}", "ahead": 3, "start": "2026-06-15",
		"retain": 12, "hold": ["e-202401"], "on_expiry": "archive", "adopt_existing": true`).schedule()

	if name := got.Name(series.Month.Box(midJune)); name != "e-202606" {
		t.Errorf("June is named %s", name)
	}
	want := series.Schedule{
		Naming:        got.Naming,
		Ahead:         3,
		Start:         midJune,
		Retain:        new(12),
		Hold:          []string{"e-202401"},
		OnExpiry:      series.Archive,
		AdoptExisting: true,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnAbsentRetainIsNotZero(t *testing.T) {
	m := monthly(t, `"retain": 0`)
	if retain := m.schedule().Retain; retain == nil || *retain != 0 {
		t.Errorf("retain = 0 gives %v", retain)
	}
	for _, absent := range []types.Int64{types.Int64Null(), types.Int64Unknown()} {
		m.Retain = absent
		if retain := m.schedule().Retain; retain != nil {
			t.Errorf("retain = %s gives %d", absent, *retain)
		}
	}
}

func TestOneUnknownSettingMakesTheScheduleUnknown(t *testing.T) {
	for name, change := range map[string]func(*model){
		"prefix":         func(m *model) { m.Prefix = types.StringUnknown() },
		"period":         func(m *model) { m.Period = types.StringUnknown() },
		"name_format":    func(m *model) { m.NameFormat = types.StringUnknown() },
		"ahead":          func(m *model) { m.Ahead = types.Int64Unknown() },
		"start":          func(m *model) { m.Start = types.StringUnknown() },
		"retain":         func(m *model) { m.Retain = types.Int64Unknown() },
		"on_expiry":      func(m *model) { m.OnExpiry = types.StringUnknown() },
		"adopt_existing": func(m *model) { m.AdoptExisting = types.BoolUnknown() },
		"a held name":    func(m *model) { m.Hold = monthly(t, `"hold": ["(unknown)"]`).Hold },
	} {
		m := monthly(t, `"archive_url": "(unknown)"`)
		if !m.scheduleIsKnown(t.Context()) {
			t.Fatal("the schedule depends on archive_url")
		}
		change(m)
		if m.scheduleIsKnown(t.Context()) {
			t.Errorf("the schedule is known, though %s is not", name)
		}
	}
}

func TestAnImportGetsTheDefaultsAndNoExpiry(t *testing.T) {
	m := modelOf(t, `{"prefix": "e", "period": "month"}`)
	if !m.isImport() {
		t.Fatal("a bare address is not taken for an import")
	}

	var diags diag.Diagnostics
	m.fillContent(t.Context(), members.Content{}, &diags)
	m.fillDefaults(t.Context(), []string{"e_2026_05", "e_2026_06", "e_2026_08"}, midJune, &diags)

	modeltest.ExpectNone(t, diags)
	modeltest.ExpectState(t, m, modeltest.Resource(t, NewResource(), `{
		"prefix": "e", "period": "month", "out_of_sync": {},
		"current": "e_2026_06", "covered_until": "2026-07-01T00:00:00Z",
		"databases": ["e_2026_05", "e_2026_06", "e_2026_08"],
		"ahead": 0, "update_scope": "all", "rollout": "staged",
		"adopt_existing": false, "force_destroy": false
	}`))
}

func TestTheGuardCoversEveryMember(t *testing.T) {
	contents := monthly(t, `"databases": ["e_2026_05", "e_2026_06"]`).object().Contents
	if !slices.Equal(contents.Databases, []string{"e_2026_05", "e_2026_06"}) || contents.ForceDestroy {
		t.Errorf("got %+v", contents)
	}
}

func TestContentHoldsWhatIsConfigured(t *testing.T) {
	var diags diag.Diagnostics
	content := monthly(t, `
		"design_documents": {"d": {"views": {"v": {"map": "function (doc) {}", "reduce": "_count"}}}},
		"indexes": {"i": {"fields": ["b", "a"]}},
		"security": {"members": {"names": ["ann"]}}`).content(t.Context(), &diags)
	modeltest.ExpectNone(t, diags)

	if body := content.DesignDocuments["d"].Body; body.Get("views", "v", "reduce").Text != "_count" {
		t.Errorf("the design document is %s", body)
	}
	if fields := content.Indexes["i"].Fields; !slices.Equal(fields, []string{"b", "a"}) {
		t.Errorf("the index has %q", fields)
	}
	if content.Security == nil || !slices.Equal(content.Security.Members.Names, []string{"ann"}) {
		t.Errorf("the security is %+v", content.Security)
	}
}

func TestWithoutSecurityTheMembersAccessIsLeftAlone(t *testing.T) {
	content := monthly(t, `"security": null`).content(t.Context(), &diag.Diagnostics{})
	if content.Security != nil {
		t.Errorf("got %+v", content.Security)
	}
}

func TestUpdateScopeSparesOnlyPastMembers(t *testing.T) {
	names := []string{"e_2026_05", "e_2026_06", "e_2026_07"}
	for scope, want := range map[string][]string{"all": nil, "current_and_future": {"e_2026_05"}} {
		got := monthly(t, `"update_scope": "`+scope+`"`).spared(names, midJune)
		if !slices.Equal(got, want) {
			t.Errorf("%s spares %q", scope, got)
		}
	}
}

func TestAReleasedMemberMakesNoRoomInTheAccount(t *testing.T) {
	roll := series.NewRoll([]string{"e_2026_05", "e_2026_06"}, []string{"e_2026_06", "e_2026_07"}, nil)
	for expiry, want := range map[string][]string{
		"release": nil,
		"archive": {"e_2026_05"},
		"delete":  {"e_2026_05"},
	} {
		growth := monthly(t, `"on_expiry": "`+expiry+`"`).growth(roll, midJune)
		if !slices.Equal(growth.Deletes, want) || !slices.Equal(growth.Creates, []string{"e_2026_07"}) {
			t.Errorf("%s gives %+v", expiry, growth.TallyEntry)
		}
	}
}

func TestTheWarningOfExpiryNamesEveryMemberWithItsCount(t *testing.T) {
	plan := monthly(t, `"on_expiry": "delete"`)
	first := series.Month.Box(midJune)
	expiring, err := plan.naming().Names(first, first+19)
	if err != nil {
		t.Fatal(err)
	}

	warning := expiryWarning(plan, expiring, map[string]int64{"e_2026_06": 1, "e_2028_01": 7})

	modeltest.Expect(t, `Warning: The series "e" will expire 20 databases`, warning)
	modeltest.Expect(t, "delete, with no archive:\n  e_2026_06 (1 document)\n  e_2026_07 (0 documents)", warning)
	modeltest.Expect(t, "e_2028_01 (7 documents)", warning)
}

func TestPeakDatabasesIsTheWindowAndTheHolds(t *testing.T) {
	for attributes, want := range map[string]types.Int64{
		`"ahead": 2, "retain": 12, "on_expiry": "delete", "hold": ["e_2020_01"]`: types.Int64Value(16),
		`"ahead": 2, "retain": 12, "on_expiry": "release"`:                       types.Int64Null(),
		`"ahead": 2`: types.Int64Null(),
	} {
		if got := monthly(t, attributes).peak(t.Context()); !got.Equal(want) {
			t.Errorf("%s gives %s", attributes, got)
		}
	}
}
