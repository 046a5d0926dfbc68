package migration

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-cloudant/internal/migration"
	"terraform-provider-cloudant/internal/provider/modeltest"
)

func modelOf(t *testing.T, attributes string) *model {
	t.Helper()
	return modeltest.Decode[model](t, modeltest.Resource(t, NewResource(), attributes))
}

func TestToMigration(t *testing.T) {
	m := modelOf(t, `{"name":"m","sources":["b","a"],"targets":["c"],"place":"\ufefffunction () {\r\n}\r\n"}`)
	got := new(migrationResource).toMigration(t.Context(), m)
	got.Progress = nil
	want := migration.Migration{
		Name:    "m",
		Sources: []string{"a", "b"},
		Targets: []string{"c"},
		Recipe:  migration.Recipe{Place: "function () {\n}"},
	}
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v", got)
	}
}

func TestFromResult(t *testing.T) {
	result := migration.Result{
		Counts:          migration.Counts{Copied: 7, Skipped: 3, Written: 9, ResolvedConflicts: 1, DroppedAttachments: 2},
		SkippedBySource: map[string]int64{"a": 1, "b": 2},
	}
	result.Partitions.Largest = []migration.Partition{{Database: "c", Key: "ann", Documents: 7, Bytes: 6e9}}
	m := modelOf(t, `{}`)
	var diags diag.Diagnostics
	m.fromResult(t.Context(), result, &diags)
	modeltest.ExpectNone(t, diags)
	modeltest.ExpectState(t, m, modeltest.Resource(t, NewResource(), `{"copied":7,"skipped":3,"fenced":{},
		"written":9,"resolved_conflicts":1,"dropped_attachments":2,
		"largest_partitions":[{"database":"c","key":"ann","documents":7,"bytes":6000000000}]}`))

	warnings := modeltest.Describe(resultWarnings(m, result)...)
	for _, want := range []string{"left 3 documents behind", "left 2 attachments behind", `"ann" of "c" holds 6.0 GB`} {
		if !strings.Contains(warnings, want) {
			t.Errorf("%q is missing from %s", want, warnings)
		}
	}
}

func TestOnlyWhatWasCutOverAndIsStillASourceRetires(t *testing.T) {
	for sources, want := range map[string][]string{
		`["a","late"]`:                  {"a"},
		`[]`:                            {},
		`["` + modeltest.Unknown + `"]`: {"a", "b"},
	} {
		got := modelOf(t, `{"sources":`+sources+`}`).retirable(t.Context(), []string{"a", "b"})
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %v", sources, got)
		}
	}
}

func TestSteps(t *testing.T) {
	allowed := map[phase]string{
		noPhase:      "copy cutover",
		copyPhase:    "copy cutover",
		cutoverPhase: "cutover retire",
		retirePhase:  "retire",
	}
	for applied, want := range allowed {
		var got []string
		for _, planned := range []phase{noPhase, copyPhase, cutoverPhase, retirePhase} {
			if checkStep(applied, planned) == nil {
				got = append(got, string(planned))
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("after %q: got %q", applied, got)
		}
	}
}

func TestARecipeIsTheSameHoweverItIsSpelt(t *testing.T) {
	plain := modelOf(t, `{"transform":"function () {\n}","attachments_url":"s3://b/files"}`)
	spelt := modelOf(t, `{"transform":"\ufefffunction () {\r\n}\r\n","attachments_url":"s3://b/files/",
		"attachments_field":"files","resolve_conflicts":false}`)
	if plain.recipe() != spelt.recipe() || plain.recipe().AttachmentsField != "files" {
		t.Errorf("got %+v and %+v", plain.recipe(), spelt.recipe())
	}
}

func TestArgumentsThatContradictEachOther(t *testing.T) {
	for attributes, want := range map[string]string{
		`{"place":"f","transform":"f"}`: "cannot both be set",
		`{"attachments_field":"scans"}`: "set attachments_url",
	} {
		if got := modeltest.Describe(modelOf(t, attributes).check()...); !strings.Contains(got, want) {
			t.Errorf("%s: got %q", attributes, got)
		}
	}
	modeltest.ExpectNone(t, modelOf(t, `{"transform":"f","targets":["a","b"]}`).check())
}
