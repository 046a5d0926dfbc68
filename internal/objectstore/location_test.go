package objectstore

import (
	"strings"
	"testing"
)

func TestParseLocation(t *testing.T) {
	for text, want := range map[string]Location{
		"s3://backups":               {Bucket: "backups", Path: "/"},
		"s3://backups/a//b/":         {Bucket: "backups", Path: "/a/b"},
		"s3://backups/a%2Fb c?d":     {Bucket: "backups", Path: "/a%2Fb c?d"},
		"file:///var/archives/":      {Path: "/var/archives"},
		"file:///var/tf/../archives": {Path: "/var/archives"},
		"file://C:/archives":         {Path: "/C:/archives"},
	} {
		got, err := ParseLocation(text)
		if err != nil || got != want {
			t.Errorf("%s gives %#v and %v, want %#v", text, got, err, want)
		}
		again, err := ParseLocation(got.String())
		if err != nil || again != want {
			t.Errorf("%s is printed as %s, which gives %#v and %v", text, got, again, err)
		}
	}
}

func TestBadLocationsNameTheCureAndNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "neither s3://bucket/path nor file:///path",
		"/var/archives":             "neither s3://bucket/path nor file:///path",
		"s3:///archives":            "neither s3://bucket/path nor file:///path",
		"https://s3.example/bucket": "belong in the provider's object_storage",
		"s3://key:hunter2@bucket/a": "belong in the provider's object_storage",
		"file://archives":           `"file://archives" is a relative path`,
	} {
		_, err := ParseLocation(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestJoin(t *testing.T) {
	root := Location{Bucket: "backups", Path: "/"}
	if got := root.Join("account", "orders").String(); got != "s3://backups/account/orders" {
		t.Errorf("got %s", got)
	}
}
