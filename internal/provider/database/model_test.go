package database

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-cloudant/internal/cloudant"
	"terraform-provider-cloudant/internal/policy"
	"terraform-provider-cloudant/internal/provider/lifecycle"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

func modelOf(t *testing.T, attributes string) *model {
	t.Helper()
	return modeltest.Decode[model](t, modeltest.Resource(t, NewResource(), attributes))
}

func TestARefreshTakesTheServersLayout(t *testing.T) {
	stored := cloudant.Database{CreationID: "17"}
	stored.Props.Partitioned = true
	stored.Cluster.Shards = 4
	const layout = `"partitioned": true, "shards": 4, "creation_id": "17", "url": "https://example.com/orders"`

	tests := map[string]struct{ before, after string }{
		"an import gets the defaults": {
			before: `{"name": "orders"}`,
			after:  `{"name": "orders", "force_destroy": false, ` + layout + `}`,
		},
		"an import waives the rule that its name breaks": {
			before: `{"name": "user-7731"}`,
			after: `{"name": "user-7731", "force_destroy": false, ` + layout + `,
				"exempt": {"per_user_database": "It existed before Terraform managed it."}}`,
		},
		"a managed database keeps its settings, and gains no waiver": {
			before: `{"name": "user-7731", "force_destroy": true, "restore_from": "s3://b/a", "shards": 2}`,
			after:  `{"name": "user-7731", "force_destroy": true, "restore_from": "s3://b/a", ` + layout + `}`,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			m := modelOf(t, test.before)
			m.fromAPI(stored, "https://example.com/orders")
			modeltest.ExpectState(t, m, modeltest.Resource(t, NewResource(), test.after))
		})
	}
}

func TestAnUnknownLayoutIsLeftToTheServer(t *testing.T) {
	m := modelOf(t, `{"partitioned": true, "shards": 4}`)
	if got := m.layout(); got != (cloudant.Layout{Partitioned: true, Shards: 4}) {
		t.Errorf("got %+v", got)
	}
	m.Partitioned = types.BoolUnknown()
	m.Shards = types.Int64Unknown()
	if got := m.layout(); got != (cloudant.Layout{}) {
		t.Errorf("got %+v", got)
	}
}

func TestWhatAnUpdateReplacesAndWarnsOf(t *testing.T) {
	const applied = `{"name": "a", "partitioned": false, "shards": 2}`
	const emptied = "Warning: Replacing a database empties it"
	tests := map[string]struct{ state, plan, replaces, warning string }{
		"force_destroy": {
			state:    applied,
			plan:     `{"name": "a", "partitioned": false, "shards": 2, "force_destroy": true}`,
			replaces: "[]",
		},
		"partitioned": {
			state:    applied,
			plan:     `{"name": "a", "partitioned": true, "shards": 2}`,
			replaces: "[partitioned]",
			warning:  emptied,
		},
		"shards": {
			state:    applied,
			plan:     `{"name": "a", "partitioned": false, "shards": 4}`,
			replaces: "[shards]",
			warning:  emptied,
		},
		"the name too": {
			state:    applied,
			plan:     `{"name": "b", "partitioned": false, "shards": 4}`,
			replaces: "[shards]",
		},
		"restore_from": {
			state:    applied,
			plan:     `{"name": "a", "partitioned": false, "shards": 2, "restore_from": "s3://b/a"}`,
			replaces: "[]",
			warning:  "Warning at restore_from: Nothing will be restored",
		},
		"a move without a refresh": {
			state:    `{"name": "a"}`,
			plan:     `{"name": "a", "partitioned": true, "shards": 4}`,
			replaces: "[]",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			plan := modelOf(t, test.plan)
			state := modelOf(t, test.state)
			if got := plan.layoutChanges(state).String(); got != test.replaces {
				t.Errorf("it is replaced for %s, want %s", got, test.replaces)
			}
			modeltest.Expect(t, test.warning, warnOfUpdate(plan, state))
		})
	}
}

func TestTheGuardCoversADatabaseUnlessForceDestroyIsTrue(t *testing.T) {
	for flag, forced := range map[string]bool{"null": false, "false": false, "true": true} {
		got := modelOf(t, `{"name": "orders", "force_destroy": `+flag+`}`).object().Contents
		want := lifecycle.Contents{Databases: []string{"orders"}, ForceDestroy: forced}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("force_destroy = %s gives %+v", flag, got)
		}
	}
}

func TestADatabaseCountsEvenWhileItsNameIsUnknown(t *testing.T) {
	replaced := []string{"old"}
	for name, want := range map[string]policy.TallyEntry{
		"orders":          {Key: "orders", Creates: []string{"orders"}, Deletes: replaced},
		modeltest.Unknown: {Unnamed: 1, Deletes: replaced},
	} {
		got := modelOf(t, `{"name": "`+name+`"}`).growth(replaced).TallyEntry
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, want %+v", name, got, want)
		}
	}
}
