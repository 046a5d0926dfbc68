VERSION ?= 0.3.0
SOURCE  := terraform.local/local/cloudant
PLUGINS ?= $(HOME)/.terraform.d/plugins

# Every target builds as a release does, so that each package is compiled once. RACE=1 needs cgo.
export GOFLAGS     += -trimpath
export CGO_ENABLED := $(if $(RACE),1,0)
export GORACE      := atexit_sleep_ms=0

# tool gives the path of a pinned program, which it installs into .tools the first time.
tool = "$$(go run ./internal/tools/which $(1))"

# Tests spend much of their time waiting, so several run at once. A server named in TEST_COUCHDB_URL cannot be shared.
PACKAGES_AT_ONCE := $(if $(TEST_COUCHDB_URL),1,2)
GO_TEST          := go test -count=1 -p $(PACKAGES_AT_ONCE) -parallel 6 -timeout 60m $(if $(RACE),-race)

# A package's tests need servers if their TestMain starts them. Slow tests are in files with the tag slow.
SERVER_FOLDERS := $$(grep -rl --include='*_test.go' 'testenv.Main(' internal | xargs -n 1 dirname)
SLOW_FILES     := $$(grep -rl '^//go:build slow' internal)
SLOW_PACKAGES  := $$(dirname $(SLOW_FILES) | sort -u | sed 's|^|./|')
SLOW_TESTS     := $$(grep -ho '^func Test[A-Za-z0-9_]*' $(SLOW_FILES) | cut -d ' ' -f 2 | paste -sd '|' -)

.PHONY: install demo unit test test-slow test-opentofu fuzz bench lint docs dist release

install:
	go build -ldflags "-s -w -X main.version=$(VERSION)" \
		-o "$(PLUGINS)/$(SOURCE)/$(VERSION)/$$(go env GOOS)_$$(go env GOARCH)/terraform-provider-cloudant_v$(VERSION)$$(go env GOEXE)" .

demo:
	@go run ./internal/tools/demo

# Go passes over the packages that a change does not reach.
unit:
	go test $$(go list ./... | grep -vF "$(SERVER_FOLDERS)")

test:
	$(GO_TEST) ./...

# Some of these install the zip, and some build the earlier releases, so the clone must not be shallow.
test-slow: dist
	$(GO_TEST) -tags slow -run "^($(SLOW_TESTS))$$" $(SLOW_PACKAGES)

test-opentofu:
	TEST_CLI=tofu $(GO_TEST) ./internal/acceptance

fuzz:
	@set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 1s -fuzztime $(or $(FUZZTIME),20s) "./$$(dirname $$file)"; \
	done

bench:
	go run ./internal/tools/bench $(if $(DOCUMENTS),-documents $(DOCUMENTS)) $(ONLY)

# The linter's cache holds absolute paths. Shared between checkouts, it reports another's files.
lint:
	go vet -tags slow ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/.tools/lint-cache" $(call tool,golangci-lint) run ./...

docs:
	go run ./internal/tools/docgen

# A snapshot is for this platform, and needs no tag and no signing key.
dist:
	VERSION=$(VERSION) TARGET=$$(go env GOOS)_$$(go env GOARCH) $(call tool,goreleaser) release --snapshot --clean --skip=sign
	cp terraform-registry-manifest.json dist/terraform-provider-cloudant_$(VERSION)_manifest.json

# A release is for every platform. It needs a version tag, GITHUB_TOKEN and GPG_FINGERPRINT.
release:
	$(call tool,goreleaser) release --clean
