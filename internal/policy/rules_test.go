package policy

import (
	"reflect"
	"strings"
	"testing"
)

func TestEveryRuleIsWhollyDefined(t *testing.T) {
	for _, id := range RuleIDs() {
		rule := id.Rule()
		if rule.Title == "" || rule.Why == "" || rule.Cure == "" || rule.Severity == "" || rule.Input == 0 {
			t.Errorf("%s lacks a title, advice, a severity or an input", id)
		}
		if hasCheck := rule.checkDocument != nil; hasCheck != (rule.Input == Documents) {
			t.Errorf("%s must have checkDocument exactly if its input is Documents", id)
		}
	}
}

// Configurations name these ids in exempt and exclude_rules.
func TestReleasedRulesKeepTheirIDsAndSeverities(t *testing.T) {
	for id, want := range map[RuleID]Severity{
		"attachments":          Warning,
		"conflicts":            Warning,
		"custom_reduce":        Error,
		"database_limit":       Error,
		"deprecated_feature":   Warning,
		"embedded_collection":  Warning,
		"large_document":       Warning,
		"nondeterministic_map": Warning,
		"per_user_database":    Error,
		"replication_fan_in":   Warning,
		"unbounded_database":   Warning,
	} {
		if got := id.Rule().Severity; got != want {
			t.Errorf("%s has severity %q, want %q", id, got, want)
		}
	}
}

func TestEveryThresholdHasOneSetting(t *testing.T) {
	defaults := reflect.ValueOf(Defaults)
	for i := range defaults.NumField() {
		if defaults.Field(i).IsZero() {
			t.Errorf("%s has no entry in ThresholdSettings", defaults.Type().Field(i).Name)
		}
	}
	if len(ThresholdSettings) != defaults.NumField() {
		t.Errorf("%d settings for %d thresholds", len(ThresholdSettings), defaults.NumField())
	}
	for _, setting := range ThresholdSettings {
		if strings.Count(setting.Description, "%d") != 1 {
			t.Errorf("the description of %s has no place for its default", setting.Name)
		}
	}
}

func TestSpellingsOfOneTargetCountTogether(t *testing.T) {
	got := CountByTarget(map[string]string{
		"plain":       "https://db.example/all",
		"port":        "https://db.example:443/all/",
		"credentials": "https://kim:secret@DB.example/all",
		"other port":  "https://db.example:6984/all",
	})
	want := map[string]int64{
		"https://db.example/all":      3,
		"https://db.example:6984/all": 1,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
