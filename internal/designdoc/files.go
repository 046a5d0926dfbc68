package designdoc

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-cloudant/internal/jsonvalue"
)

// MaxFiles is how many files make one design document at most.
const MaxFiles = 5000

// base64Suffix marks an attachment that is given in base64, since Terraform's strings hold only text.
const base64Suffix = ".base64"

var (
	// litter matches the paths of hidden files, and of what editors and file managers leave behind.
	litter = regexp.MustCompile(`(^|/)(\.[^./]|#[^/]*#$|(Thumbs\.db|desktop\.ini)$)|(~|\.bak|\.orig|\.swp)$`)
	// attached matches the path of an attachment. Its groups make the attachment's name.
	attached = regexp.MustCompile(`^(vendor/[^/]+/)?_attachments/(.+)$`)
	// special matches what couchapp makes no field of, such as the other documents in _docs.
	special = regexp.MustCompile(`^_|/_attachments/`)
	// specialField matches the special files that do give a field.
	specialField = regexp.MustCompile(`^_(id|attachments)(\.[^/]*)?$`)

	errNoFiles = errors.New("there are no files; check the folder and the pattern that fileset is given")
)

// contentTypes is fixed, where the system's table would make plans differ between machines.
var contentTypes = map[string]string{
	".css":   "text/css",
	".csv":   "text/csv",
	".gif":   "image/gif",
	".htm":   "text/html",
	".html":  "text/html",
	".ico":   "image/x-icon",
	".jpeg":  "image/jpeg",
	".jpg":   "image/jpeg",
	".js":    "application/javascript",
	".json":  "application/json",
	".md":    "text/markdown",
	".pdf":   "application/pdf",
	".png":   "image/png",
	".svg":   "image/svg+xml",
	".ttf":   "font/ttf",
	".txt":   "text/plain",
	".webp":  "image/webp",
	".woff":  "font/woff",
	".woff2": "font/woff2",
	".xml":   "application/xml",
}

// FromFiles assembles a design document from the files of its folder, as couchapp and couchdb-compile do:
// a folder is an object, and a file is a field that is named without its extension.
func FromFiles(given map[string]string) (jsonvalue.Value, error) {
	files, err := cleanFiles(given)
	if err != nil {
		return jsonvalue.Value{}, err
	}
	ignored, err := readIgnoreFile(files[ignoreFile])
	if err != nil {
		return jsonvalue.Value{}, fmt.Errorf("the file %q must hold an array of regular expressions: %w", ignoreFile, err)
	}
	// A macro may name what is ignored, or is no field, but no litter.
	maps.DeleteFunc(files, func(name, _ string) bool { return litter.MatchString(name) })
	names, err := ignored.without(slices.Sorted(maps.Keys(files)))
	if err != nil {
		return jsonvalue.Value{}, err
	}
	if len(names) == 0 {
		return jsonvalue.Value{}, errNoFiles
	}

	body := jsonvalue.NewObject()
	for _, name := range names {
		keys, value, err := fieldOf(name, files[name])
		if err == nil && value.Exists() {
			body, err = insert(body, keys, value)
		}
		if err != nil {
			return jsonvalue.Value{}, fmt.Errorf("the file %q cannot be used: %w", name, err)
		}
	}
	if !slices.ContainsFunc(body.Members, isDesignField) {
		return jsonvalue.Value{}, fmt.Errorf("no file is a part of a design document; give paths from inside its folder, "+
			`as in "views/totals/map.js", and not %q. A whole document in one file needs only json = file(...)`,
			names[0])
	}
	return expandMacros(Document{Body: body}.Joined().Body, files)
}

func isDesignField(field jsonvalue.Member) bool {
	_, known := fieldKinds[field.Key]
	return known || slices.Contains([]string{"_id", "validate_doc_update", "rewrites", "st_indexes"}, field.Key)
}

// cleanFiles returns the files with paths and contents as they would be on Linux.
func cleanFiles(given map[string]string) (map[string]string, error) {
	if len(given) > MaxFiles {
		return nil, fmt.Errorf("there are %d files, and the limit is %d", len(given), MaxFiles)
	}
	files := map[string]string{}
	size := 0
	for _, spelling := range slices.Sorted(maps.Keys(given)) {
		name := path.Clean(strings.ReplaceAll(spelling, `\`, "/"))
		if _, taken := files[name]; taken {
			return nil, fmt.Errorf("the file %q is given twice", name)
		}
		if path.IsAbs(name) || name == "." || strings.HasPrefix(name, "../") {
			return nil, fmt.Errorf(`the path %q is not inside the folder; give it as in "views/totals/map.js"`, spelling)
		}
		if strings.Count(name, "/") >= jsonvalue.MaxDepth {
			return nil, fmt.Errorf("the file %.100q is more than %d folders deep", name, jsonvalue.MaxDepth)
		}
		size += len(given[spelling])
		if size > jsonvalue.MaxBytes {
			return nil, fmt.Errorf("the files hold more than %d bytes, which is the limit", jsonvalue.MaxBytes)
		}
		files[name] = cleanSource(given[spelling])
	}

	return files, nil
}

// fieldOf returns where a file goes in the document, and its value there, which is absent if it gives none.
func fieldOf(name, text string) (keys []string, value jsonvalue.Value, err error) {
	if parts := attached.FindStringSubmatch(name); parts != nil {
		attachment := parts[1] + parts[2]
		data := base64.StdEncoding.EncodeToString([]byte(text))
		if plainName, isEncoded := strings.CutSuffix(attachment, base64Suffix); isEncoded {
			attachment = plainName
			data = strings.TrimSpace(text)
		}
		contentType := cmp.Or(contentTypes[strings.ToLower(path.Ext(attachment))], defaultContentType)
		value = jsonvalue.NewObject().
			With("content_type", jsonvalue.NewString(contentType)).
			With("data", jsonvalue.NewString(data))
		return []string{attachmentsField, attachment}, value, nil
	}

	extension := path.Ext(name)
	keys = strings.Split(strings.TrimSuffix(name, extension), "/")
	text = strings.TrimSpace(text)
	switch {
	case special.MatchString(name) && !specialField.MatchString(name):
	case len(keys) == 2 && keys[0] == "views" && !slices.Contains([]string{".js", ".json"}, strings.ToLower(extension)):
		// It is no view, but a README or the like. A script there is a mistake, which Check reports.
	case strings.EqualFold(extension, ".json"):
		value, err = jsonvalue.Parse(text)
	case text == "" && len(keys) == 3 && keys[0] == "views" && keys[2] == "reduce":
		// The generators leave an empty reduce.js for a view without one.
	default:
		value = jsonvalue.NewString(text)
	}
	return keys, value, err
}

// insert sets a field that no file has set yet. Two objects are merged.
func insert(into jsonvalue.Value, keys []string, value jsonvalue.Value) (jsonvalue.Value, error) {
	for _, key := range slices.Backward(keys) {
		value = jsonvalue.NewObject().With(key, value)
	}
	return mergeDistinct(into, value, nil)
}

func mergeDistinct(into, value jsonvalue.Value, at []string) (jsonvalue.Value, error) {
	if !into.Exists() {
		return value, nil
	}
	if into.Kind != jsonvalue.Object || value.Kind != jsonvalue.Object {
		return jsonvalue.Value{}, fmt.Errorf("another file gives %s too; remove one of them", strings.Join(at, "."))
	}
	for _, member := range value.Members {
		merged, err := mergeDistinct(into.Get(member.Key), member.Value, append(at, member.Key))
		if err != nil {
			return jsonvalue.Value{}, err
		}
		into = into.With(member.Key, merged)
	}
	return into, nil
}
