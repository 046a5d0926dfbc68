package testenv

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// raceLog starts the name of each report. The detector adds the process id.
const raceLog = ".race"

// raceHeading has the words that the acceptance tests refuse even from a command that should fail.
const raceHeading = "\nA data race is a bug in the provider:\n"

var errRace = errors.New("the provider has a data race")

// watched holds the names of the tests that have asked for the race detector.
var watched sync.Map

// WatchForRaces is for a test in which the provider does many things at once, or shares something between
// resources. If the tests are built with the race detector, so is its provider. That is too slow for every test.
func WatchForRaces(t *testing.T) {
	build, _ := debug.ReadBuildInfo()
	if slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		watched.Store(t.Name(), true)
	}
}

func isWatchedForRaces(t *testing.T) bool {
	test, _, _ := strings.Cut(t.Name(), "/")
	_, isWatched := watched.Load(test)
	return isWatched
}

// raceOptions sends the detector's reports to files, since the CLI drops what a provider prints.
func (w *Workspace) raceOptions() string {
	return fmt.Sprintf("log_path=%q atexit_sleep_ms=0", filepath.Join(w.Dir, raceLog))
}

// races returns the reports of all the providers that have run in the workspace.
func (w *Workspace) races() string {
	folder := os.DirFS(w.Dir)
	names, _ := fs.Glob(folder, raceLog+".*") // only a bad pattern fails
	var reports strings.Builder
	for _, name := range names {
		report, _ := fs.ReadFile(folder, name) // the heading alone fails the test
		reports.WriteString(raceHeading)
		reports.Write(report)
	}
	return reports.String()
}
