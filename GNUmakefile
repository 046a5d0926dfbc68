VERSION ?= 0.3.0
SOURCE  := terraform.local/local/cloudant
PLUGINS ?= $(HOME)/.terraform.d/plugins
SEEDS   ?= 200

# tool gives the path of a pinned program, which it installs into .tools the first time.
tool = "$$(go run ./internal/tools/which $(1))"

# One package at a time, because a server named in TEST_COUCHDB_URL cannot be shared.
GO_TEST := go test -count=1 -p 1 -parallel 4 -timeout 60m

# A package's tests need servers or tools if they import testenv. The others need only Go.
TEST_IMPORTS    := go list -f '{{.ImportPath}} {{.TestImports}} {{.XTestImports}}' ./...
UNIT_PACKAGES   := $$($(TEST_IMPORTS) | grep -v ' .*/internal/testenv' | cut -d ' ' -f 1)
SERVER_PACKAGES := $$($(TEST_IMPORTS) | grep ' .*/internal/testenv' | cut -d ' ' -f 1)

# These tags hide the tests that make test leaves out. .golangci.yml lists them too.
TEST_TAGS := cluster,couchbackup,long,release,throttle,upgrade

# These tests draw their faults from a seed.
SEEDED_TESTS := 'Faults$$|AgainstAModel'

# In these tests the provider does many things at once, or shares something between resources.
RACE_TESTS := \
	TestAdoptingALivedInAccount \
	TestArchiveAndRestoreKeepEverything \
	TestAudit \
	TestCreateBeforeDestroyLosesNothing \
	TestEveryAcknowledgedWriteIsArchived \
	TestFailedRestoreResumesOnAnotherMachine \
	TestFaults \
	TestIndexes \
	TestLitePlan \
	TestManyOffendersShareOneExplanation \
	TestMigrationAgainstAModel \
	TestMigrationPartitionsByAField \
	TestMigrationResumesAndReadsOnlyChanges \
	TestQueriesKeepAnsweringDuringAStagedRollout \
	TestSecurityAndUsers \
	TestSeriesKeepsItsMembersTheSame \
	TestSeriesRollsAndExpires

.PHONY: install demo fuzz bench lint docs check-docs dist release
.PHONY: test unit test-servers test-race test-cluster test-upgrade test-opentofu
.PHONY: test-long test-merge test-couchbackup test-throttle test-faults test-release

install:
	go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)" \
		-o "$(PLUGINS)/$(SOURCE)/$(VERSION)/$$(go env GOOS)_$$(go env GOARCH)/terraform-provider-cloudant_v$(VERSION)$$(go env GOEXE)" .

demo:
	@go run ./internal/tools/demo

test:
	$(GO_TEST) ./...

# unit and test-servers are the two halves of test. The race detector would sleep for a second after each package.
# These tests depend on no server, so Go may pass over the packages that a change does not reach.
unit:
	GORACE=atexit_sleep_ms=0 go test -race $(UNIT_PACKAGES)

test-servers:
	$(GO_TEST) $(SERVER_PACKAGES)

# TEST_RACE builds the provider with the race detector. A report of a race fails the test.
test-race:
	TEST_RACE=1 $(GO_TEST) -tags throttle -run "^($$(echo $(RACE_TESTS) | tr ' ' '|'))$$" ./internal/acceptance

# make test runs only the first seed of the fault runs.
test-cluster:
	$(GO_TEST) -tags cluster -run TestCluster $(SERVER_PACKAGES)
	$(GO_TEST) -tags cluster -run $(SEEDED_TESTS) ./internal/acceptance -first-seed 2

test-long:
	$(GO_TEST) -tags long -run TestLong $(SERVER_PACKAGES)

# This builds every earlier release from the history, so it needs a clone that is not shallow.
test-upgrade:
	$(GO_TEST) -tags upgrade -run TestUpgrade ./internal/acceptance

test-opentofu:
	TEST_CLI=tofu $(GO_TEST) ./internal/acceptance

# make test merges only a few databases.
test-merge:
	$(GO_TEST) -run TestMigrationMerges ./internal/acceptance -users 200
	TEST_CLI=tofu $(GO_TEST) -run TestMigrationMerges ./internal/acceptance -users 200

test-couchbackup:
	$(GO_TEST) -tags couchbackup -run Couch ./internal/acceptance

test-throttle:
	$(GO_TEST) -tags throttle -v -run 'LitePlan|StandardBlock' ./internal/acceptance

test-faults:
	$(GO_TEST) -tags cluster -run $(SEEDED_TESTS) ./internal/acceptance -timeout 12h -seeds $(SEEDS)

test-release: dist
	$(GO_TEST) -tags release -run TestRelease ./internal/acceptance

fuzz:
	@set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 1s -fuzztime $(or $(FUZZTIME),20s) "./$$(dirname $$file)"; \
	done

bench:
	go run ./internal/tools/bench $(if $(DOCUMENTS),-documents $(DOCUMENTS)) $(ONLY)

# The linter's cache holds absolute paths. Shared between checkouts, it reports another's files.
lint:
	go vet -tags $(TEST_TAGS) ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" $(call tool,golangci-lint) run ./...

docs:
	go run ./internal/tools/docgen

check-docs: docs
	@git diff --exit-code -- docs && test -z "$$(git ls-files --others -- docs)" || { echo "The docs are stale: run make docs and commit them."; exit 1; }

# A snapshot is for this platform, and needs no tag and no signing key.
dist:
	VERSION=$(VERSION) TARGET=$$(go env GOOS)_$$(go env GOARCH) $(call tool,goreleaser) release --snapshot --clean --skip=sign
	cp terraform-registry-manifest.json dist/terraform-provider-cloudant_$(VERSION)_manifest.json

# A release is for every platform. It needs a version tag, GITHUB_TOKEN and GPG_FINGERPRINT.
release:
	$(call tool,goreleaser) release --clean
