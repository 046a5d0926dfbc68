VERSION ?= 0.1.0
SOURCE  := terraform.local/local/cloudant
PLUGINS ?= $(HOME)/.terraform.d/plugins
SEEDS   ?= 200

# tool gives the path of a pinned program, which it installs into .tools the first time.
tool = "$$(go run ./internal/tools/which $(1))"

# One package at a time, because a server named in TEST_COUCHDB_URL cannot be shared.
GO_TEST := go test -count=1 -p 1 -parallel 4 -timeout 60m

.PHONY: install demo test test-opentofu test-couchbackup test-throttle test-faults test-release fuzz bench lint docs check-docs dist release

install:
	go build -trimpath -ldflags "-s -w -X main.version=$(VERSION)" \
		-o "$(PLUGINS)/$(SOURCE)/$(VERSION)/$$(go env GOOS)_$$(go env GOARCH)/terraform-provider-cloudant_v$(VERSION)$$(go env GOEXE)" .

demo:
	@go run ./internal/tools/demo

test:
	$(GO_TEST) ./...

test-opentofu:
	TEST_CLI=tofu $(GO_TEST) ./internal/acceptance ./internal/provider

test-couchbackup:
	$(GO_TEST) -tags couchbackup -run Couch ./internal/acceptance

test-throttle:
	$(GO_TEST) -tags throttle -v -run 'LitePlan|StandardBlock' ./internal/acceptance

test-faults:
	$(GO_TEST) -run TestFaults ./internal/acceptance -seeds $(SEEDS)

test-release: dist
	$(GO_TEST) -tags release -run TestRelease ./internal/acceptance

fuzz:
	@set -e; grep -r --include='*_test.go' -o '^func Fuzz[A-Za-z]*' internal | while IFS=': ' read -r file _ name; do \
		go test -run '^$$' -fuzz "^$$name$$" -fuzzminimizetime 1s -fuzztime $(or $(FUZZTIME),20s) "./$$(dirname $$file)"; \
	done

bench:
	go run ./internal/tools/bench $(ONLY)

lint:
	go vet ./...
	$(call tool,golangci-lint) run ./...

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
