package designdoc

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"terraform-provider-cloudant/internal/jsonvalue"
)

const (
	ignoreFile = ".couchappignore"
	// matchTimeLimit stops a pattern that backtracks without end.
	matchTimeLimit = time.Second
)

// stringOrComment matches a comment of either kind, and a JSON string, since that may look as if it held one.
var stringOrComment = regexp.MustCompile(`"(?:\\.|[^"\\])*"|//.*|/\*(?s:.*?)\*/`)

// ignoreList is couchapp's list of what to leave out. Its patterns are Python's, which can look ahead.
type ignoreList []*regexp2.Regexp

func readIgnoreFile(text string) (ignoreList, error) {
	text = stringOrComment.ReplaceAllStringFunc(text, func(found string) string {
		if strings.HasPrefix(found, `"`) {
			return found
		}
		return strings.Repeat("\n", strings.Count(found, "\n")) // which keeps the lines of errors
	})
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	list, err := jsonvalue.Parse(text)
	if err != nil {
		return nil, err
	}
	sources, err := jsonvalue.Decode[[]string](list)
	if err != nil {
		return nil, fmt.Errorf("it is %s, or has more than strings in it", list.Kind)
	}
	patterns := make(ignoreList, len(sources))
	for i, source := range sources {
		if patterns[i], err = regexp2.Compile("^(?:"+source+")$", regexp2.RE2); err != nil {
			return nil, fmt.Errorf(`%q is none; for any text write .*, as in ".*\\.md"`, source)
		}
		patterns[i].MatchTimeout = matchTimeLimit
	}
	return patterns, nil
}

// without returns the files that are not ignored, and are in no folder that is.
func (l ignoreList) without(files []string) ([]string, error) {
	verdicts := map[string]bool{}
	var kept []string
	for _, file := range files {
		isIgnored := false
		at := ""
		for name := range strings.SplitSeq(file, "/") {
			at += "/" + name
			if _, isJudged := verdicts[at]; !isJudged {
				var err error
				if verdicts[at], err = l.matches(at); err != nil {
					return nil, fmt.Errorf("a pattern in %q takes too long on %q; make it simpler", ignoreFile, file)
				}
			}
			isIgnored = isIgnored || verdicts[at]
		}
		if !isIgnored {
			kept = append(kept, file)
		}
	}
	return kept, nil
}

// matches tries /a/b as "/a/b", "a/b" and "b". A pattern must match one of them whole.
func (l ignoreList) matches(path string) (bool, error) {
	for rest, more := path, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, pattern := range l {
			if isMatch, err := pattern.MatchString(rest); isMatch || err != nil {
				return isMatch, err
			}
		}
	}
	return false, nil
}
