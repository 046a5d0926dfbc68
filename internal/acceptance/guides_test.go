package acceptance

// These tests find the fenced blocks of docs/guides by themselves. The convention for a block:
//
//   - A block of HCL is fenced as terraform or hcl, and is self-contained: a whole module
//     but for required_providers, which is added if it is missing.
//   - If the text before a block ends in a file's name and a colon, as in "Save this as `main.tf`:",
//     the block continues the guide. It is saved beside the guide's earlier named blocks, in place
//     of one of the same name, and validated with them. A named block may be in any language,
//     and "$ rm name" in a console block takes it away.
//   - A block that is meant to be refused is followed by output that quotes its "Error: ..." line.
//   - A console block has commands after "$ ", each followed by what it prints, with "..." for what
//     is left out. TestGuidesRun runs those of the guides in guideStarts and of backups.md. A shell block is never run.

import (
	"encoding/json"
	"fmt"
	"go/scanner"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"terraform-provider-cloudant/internal/testenv"
)

var (
	guidesFolder = filepath.Join(testenv.Root(), "docs", "guides")

	fenceLine      = regexp.MustCompile("^([ \t>]*)(?:```+|~~~+) *(\\w*)")
	fileNameEnd    = regexp.MustCompile("`([\\w./-]+\\.(?:tf|hcl|js|json))`:$")
	hclOpening     = regexp.MustCompile(`(?m)^(resource|data|provider|module|output|run|list|action) ".*\{`)
	providerBlock  = regexp.MustCompile(`(?m)^provider "cloudant"`)
	shippedModule  = regexp.MustCompile(`source += "\./modules/`)
	requirements   = regexp.MustCompile(`required_providers`)
	messageHeading = regexp.MustCompile(`(?m)^### (.*)$`)
	removeCommand  = regexp.MustCompile(`(?m)^\$ rm (\S+)$`)
	// rootOnly matches what a child module cannot hold, or would need arguments for.
	rootOnly      = regexp.MustCompile(`(?m)^(import|variable|run|list) `)
	terraformOnly = regexp.MustCompile(`(?m)^(list|action) "|^\s*(action_trigger|identity\s*=) *\{`)
)

// guideBlock is a fenced block of a guide.
type guideBlock struct {
	// place is the guide and the line, for messages.
	place    string
	language string
	// file is empty unless the guide names the block.
	file string
	text string
}

func (b guideBlock) isHCL() bool { return b.language == "terraform" || b.language == "hcl" }

func readGuide(t *testing.T, name string) []guideBlock {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(guidesFolder, name))
	check(t, err)

	var blocks []guideBlock
	var open *guideBlock
	var lead, indent string
	for i, line := range strings.Split(string(text), "\n") {
		fence := fenceLine.FindStringSubmatch(line)
		switch {
		case fence != nil && open == nil:
			indent = fence[1]
			open = &guideBlock{
				place:    fmt.Sprintf("%s:%d", name, i+1),
				language: fence[2],
			}
			if named := fileNameEnd.FindStringSubmatch(lead); named != nil {
				open.file = named[1]
			}
		case fence != nil:
			blocks = append(blocks, *open)
			open = nil
			lead = ""
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		case strings.TrimSpace(line) != "":
			lead = strings.TrimSpace(line)
		}
	}
	if open != nil {
		t.Fatalf("%s: the block is never closed", open.place)
	}
	return blocks
}

// guideModule is the configuration that a reader has after one block of HCL.
type guideModule struct {
	place string
	files map[string]string
	// quoted is the output that the guide shows before its next block of HCL.
	quoted string
}

func (m *guideModule) has(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.files)), pattern.MatchString)
}

func (m *guideModule) save(e *estate, folder string) {
	e.T.Helper()
	for name, text := range m.files {
		e.file(filepath.Join(folder, name), text)
	}
	if !m.has(requirements) {
		e.file(filepath.Join(folder, "required_providers.tf"), testenv.RequiredProviders)
	}
	if m.has(shippedModule) {
		e.copyExample("modules", filepath.Join(folder, "modules"))
	}
	// The CLI does not validate a provider block that nothing uses.
	if m.has(providerBlock) {
		e.file(filepath.Join(folder, "use.tf"), `data "cloudant_account" "use" {}`)
	}
}

// guideModules leaves out the blocks that the CLI under test has no syntax for.
func guideModules(t *testing.T, name string) []*guideModule {
	t.Helper()
	var modules []*guideModule
	named := map[string]string{}
	for _, b := range readGuide(t, name) {
		if testenv.IsOpenTofu() && terraformOnly.MatchString(b.text) {
			continue
		}
		if b.file != "" {
			named[b.file] = b.text
		}
		for _, removal := range removeCommand.FindAllStringSubmatch(b.text, -1) {
			delete(named, removal[1])
		}
		switch {
		case b.isHCL() && b.file == "":
			modules = append(modules, &guideModule{
				place: b.place,
				files: map[string]string{defaultFileName(b.text): b.text},
			})
		case b.isHCL():
			modules = append(modules, &guideModule{
				place: b.place,
				files: maps.Clone(named),
			})
		case b.language == "" || hclOpening.MatchString(b.text):
			t.Errorf("%s cannot be checked: name its language, which for HCL is terraform", b.place)
		case len(modules) > 0:
			modules[len(modules)-1].quoted += b.text
		}
	}
	return modules
}

func defaultFileName(text string) string {
	switch {
	case strings.Contains("\n"+text, "\nrun \""):
		return "main.tftest.hcl"
	case strings.Contains("\n"+text, "\nlist \""):
		return "main.tfquery.hcl"
	default:
		return "main.tf"
	}
}

func TestGuidesValidate(t *testing.T) {
	t.Parallel()
	guides, err := filepath.Glob(filepath.Join(guidesFolder, "*.md"))
	check(t, err)

	children := map[string]*guideModule{}
	for _, guide := range guides {
		for _, module := range guideModules(t, filepath.Base(guide)) {
			if !module.has(rootOnly) {
				children[fmt.Sprintf("block%d", len(children))] = module
				continue
			}
			t.Run(module.place, func(t *testing.T) {
				e := offline(t)
				module.save(e, ".")
				validateModules(e, map[string]*guideModule{".": module})
			})
		}
	}
	if len(children) == 0 {
		t.Fatalf("found no HCL in %s", guidesFolder)
	}

	t.Run("the others as child modules", func(t *testing.T) {
		e := offline(t)
		calls := testenv.RequiredProviders
		for folder, module := range children {
			t.Logf("%s is %s", folder, module.place)
			module.save(e, folder)
			calls += fmt.Sprintf("module %q { source = \"./%s\" }\n", folder, folder)
		}
		e.file("main.tf", calls)
		validateModules(e, children)
	})
}

// validateModules fails on each error that the guide does not quote. The keys are the modules' folders.
func validateModules(e *estate, modules map[string]*guideModule) {
	e.T.Helper()
	e.ok("init")
	arguments := []string{"validate", "-json"}
	if queries, _ := filepath.Glob(filepath.Join(e.Dir, "*.tfquery.hcl")); len(queries) > 0 {
		arguments = append(arguments, "-query")
	}
	// The command fails on the quoted errors too, so its report decides.
	output, _ := e.Run(e.T.Context(), arguments...)
	var report struct {
		Diagnostics []struct {
			Severity string
			Summary  string
			Detail   string
			Range    struct{ Filename string }
		}
	}
	if err := json.Unmarshal([]byte(output), &report); err != nil {
		e.T.Fatalf("%v:\n%s", err, output)
	}
	for _, found := range report.Diagnostics {
		module := modules[filepath.Dir(found.Range.Filename)]
		switch {
		case found.Severity != "error":
		case module == nil:
			e.T.Errorf("%s: %s: %s", found.Range.Filename, found.Summary, found.Detail)
		case !strings.Contains(module.quoted, "Error: "+found.Summary):
			e.T.Errorf("%s: %s: %s", module.place, found.Summary, found.Detail)
		}
	}
}

// guideStarts prepares the starting point that each guide's opening describes.
var guideStarts = map[string]func(*estate){
	"getting-started.md":  func(*estate) {},
	"restoring.md":        func(e *estate) { startWithProvider(withStore(e).estate) },
	"series.md":           func(*estate) {},
	"views.md":            func(*estate) {},
	"authentication.md":   startWithProvider,
	"deleting.md":         startWithProvider,
	"rules.md":            startWithProvider,
	"reduces.md":          startWithProvider,
	"design-documents.md": func(*estate) {},
	"indexes.md":          startWithProvider,
	"pipeline.md":         startWithPack,
	"migrations.md":       startWithUsers,
	"reshaping.md":        startWithCustomers,
	"adoption.md":         startWithLivedInAccount,
}

func TestGuidesRun(t *testing.T) {
	t.Parallel()
	for name, prepare := range guideStarts {
		t.Run(name, func(t *testing.T) {
			e := newEstate(t)
			prepare(e)
			followGuide(e, name)
		})
	}
}

func TestGuidesRunTheWorstDay(t *testing.T) {
	t.Parallel()
	first, second := testenv.TwoServers(t)
	e := withStore(estateOn(t, first))
	rebuilt := estateOn(t, second)
	rebuilt.renewUsers()
	e.setenv("NEW_URL="+rebuilt.Proxy.URL, "NEW_PASSWORD="+second.Password)
	e.copyExample("modules", "modules")
	startWithProvider(e.estate)
	followGuide(e.estate, "backups.md")
}

func startWithProvider(e *estate) {
	e.file("provider.tf", testenv.RequiredProviders+`provider "cloudant" {}`)
	e.ok("init")
}

func startWithPack(e *estate) {
	withStore(e).copyExample("policy", "policy")
	e.putToolsOnPath()
}

func startWithCustomers(e *estate) {
	startWithProvider(withStore(e).estate)
	e.Do("PUT /customers")
	e.Do("POST /customers/_bulk_docs", testenv.Customers)
}

func startWithUsers(e *estate) {
	startWithProvider(withStore(e).estate)
	for _, name := range []string{"userdb-1001", "userdb-1002"} {
		e.create(name)
		e.Do("PUT /"+name+"/settings", `{"theme":"dark"}`)
	}
}

// followGuide saves a guide's named blocks and runs its console blocks, in order.
func followGuide(e *estate, name string) {
	e.T.Helper()
	commands := 0
	exports := ""
	for _, b := range readGuide(e.T, name) {
		if b.file != "" {
			e.file(b.file, b.text)
		}
		if b.language != "console" {
			continue
		}
		for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
			line, quoted, _ := strings.Cut(strings.ReplaceAll(step, "\\\n", ""), "\n")
			output, err := typeCommand(e, exports+line)
			if strings.HasPrefix(line, "export ") {
				exports += line + "\n"
			}
			if (err != nil) != strings.Contains(quoted, "Error: ") {
				e.T.Fatalf("%s: %s ended with the error %v:\n%s", b.place, line, err, output)
			}
			if missing := missingQuote(output, quoted); missing != "" {
				e.T.Errorf("%s: %s did not print %q:\n%s", b.place, line, missing, output)
			}
			commands++
		}
	}
	if commands == 0 {
		e.T.Fatalf("%s has no commands", name)
	}
}

// typeCommand runs a line of shell in the workspace, where terraform is the CLI under test.
func typeCommand(e *estate, line string) (string, error) {
	script := fmt.Sprintf("terraform() { %q \"$@\"; }\n%s", e.Program, line)
	command := exec.CommandContext(e.T.Context(), "sh", "-ec", script)
	command.Dir = e.Dir
	command.Env = e.Command(e.T.Context()).Env
	output, err := command.CombinedOutput()
	e.T.Logf("$ %s\n%s", line, output)
	return string(output), err
}

// missingQuote returns the first part of the quoted text that is not in its place in the output.
func missingQuote(output, quoted string) string {
	rest := strings.ReplaceAll(printed{Text: output}.Flat(), "OpenTofu", "Terraform")
	for part := range strings.SplitSeq(quoted, "...") {
		part = printed{Text: part}.Flat()
		_, after, found := strings.Cut(rest, part)
		if !found {
			return part
		}
		rest = after
	}
	return ""
}

// Each third-level heading of the troubleshooting guide quotes one string, with "…" for what varies.
func TestTroubleshootingQuotesTheSource(t *testing.T) {
	t.Parallel()
	guide, err := os.ReadFile(filepath.Join(guidesFolder, "troubleshooting.md"))
	check(t, err)
	headings := messageHeading.FindAllStringSubmatch(string(guide), -1)
	if len(headings) == 0 {
		t.Fatal("the guide has no messages")
	}

	messages := productStrings(t)
	for _, heading := range headings {
		quoted := regexp.QuoteMeta(strings.Trim(heading[1], "… "))
		pattern := regexp.MustCompile("(?i)" + strings.ReplaceAll(quoted, "…", ".+"))
		if !slices.ContainsFunc(messages, pattern.MatchString) {
			t.Errorf("the provider no longer says %q", heading[1])
		}
	}
}

// productStrings returns the strings in the code that is linked into the provider.
func productStrings(t *testing.T) []string {
	t.Helper()
	var all []string
	internal := os.DirFS(filepath.Join(testenv.Root(), "internal"))
	check(t, fs.WalkDir(internal, ".", func(path string, _ fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == "acceptance" || path == "testenv" || path == "tools":
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(internal, path)
		all = append(all, stringLiterals(source)...)
		return err
	}))
	return all
}

// stringLiterals returns the strings of a Go file, with those that + joins as one.
func stringLiterals(source []byte) []string {
	var tokens scanner.Scanner
	tokens.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)

	var literals []string
	joined := ""
	for {
		_, kind, text := tokens.Scan()
		switch {
		case kind == token.EOF:
			return literals
		case kind == token.STRING:
			value, _ := strconv.Unquote(text) // the compiler has accepted it
			joined += value
		case kind != token.ADD && joined != "":
			literals = append(literals, joined)
			joined = ""
		}
	}
}
