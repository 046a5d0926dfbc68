package objectstore

import (
	"errors"
	"fmt"
	"path"
	"strings"
)

// Location is an object or a folder. As in the AWS CLI, the path is
// taken literally, not percent-decoded.
type Location struct {
	// Bucket is empty for a local file.
	Bucket string
	Path   string
}

// ParseLocation reads an s3:// or file:// URL.
func ParseLocation(text string) (Location, error) {
	if rest, ok := strings.CutPrefix(text, "file://"); ok {
		return parseFile(rest)
	}
	rest, ok := strings.CutPrefix(text, "s3://")
	bucket, key, _ := strings.Cut(rest, "/")
	if !ok || bucket == "" || strings.ContainsAny(bucket, "@:?# ") {
		return Location{}, errors.New("it is neither s3://bucket/path nor file:///path; " +
			"the endpoint and keys belong in the provider's object_storage")
	}
	return Location{
		Bucket: bucket,
		Path:   path.Clean("/" + key),
	}, nil
}

// parseFile reads what follows file://.
func parseFile(name string) (Location, error) {
	if len(name) > 1 && name[1] == ':' { // a Windows drive
		name = "/" + name
	}
	if !strings.HasPrefix(name, "/") {
		return Location{}, fmt.Errorf("%q is a relative path; write file:///an/absolute/path, "+
			`as in "file://${abspath(path.root)}/archives"`, "file://"+name)
	}
	return Location{Path: path.Clean(name)}, nil
}

// IsLocal reports whether the location is on this machine's disk.
func (l Location) IsLocal() bool {
	return l.Bucket == ""
}

// Join returns a location below l.
func (l Location) Join(elements ...string) Location {
	l.Path = path.Join(append([]string{l.Path}, elements...)...)
	return l
}

// String returns the location as a URL.
func (l Location) String() string {
	if l.IsLocal() {
		return "file://" + l.Path
	}
	return "s3://" + l.Bucket + l.Path
}
