PREFIX  ?= $(HOME)/.local
VERSION ?= $(or $(patsubst v%,%,$(shell git describe --tags --match 'v[0-9]*' 2>/dev/null)),0.1.0)
COMMIT  ?= $(shell git rev-parse --short=12 HEAD 2>/dev/null || echo unknown)

# Where releases are published, and the npm package's name.
ADDRESS  ?= https://github.com/backtrail-dev/backtrail
NPM_NAME ?= backtrail

# Tools that are not part of the product are installed here.
TOOLS        ?= $(CURDIR)/.cache
LINT_VERSION := v2.15.0
LINT         := $(TOOLS)/golangci-lint-$(LINT_VERSION)/golangci-lint

# Each client's folder is named after its npm package.
CLAUDE   := $(TOOLS)/npm/@anthropic-ai/claude-code@2.1.358
CODEX    := $(TOOLS)/npm/@openai/codex@0.177.4
GEMINI   := $(TOOLS)/npm/@google/gemini-cli@0.72.0
OPENCODE := $(TOOLS)/npm/opencode-ai@1.19.5
COPILOT  := $(TOOLS)/npm/@github/copilot@1.0.102
PI       := $(TOOLS)/npm/@earendil-works/pi-coding-agent@1.11.0
AXE      := $(TOOLS)/npm/axe-core@4.14.1
PI_NODE   = $(TOOLS)/npm/node-$(PLATFORM)@22
FIRST_RELEASE := 22df099
PLATFORM  = linux-$(shell node -p process.arch)

export CGO_ENABLED := 1
LDFLAGS := -s -w -X main.version=$(VERSION) -X main.commit=$(COMMIT)
BINARY  ?= bin/backtrail

# A static binary starts a millisecond sooner, and runs on any Linux. It is built wherever the C library allows.
STATIC ?= $(shell test "$$(go env GOOS)" = linux && echo 'int main() {}' | $$(go env CC) -static -xc -o /dev/null - 2>/dev/null && echo yes)
BUILD_FLAGS = $(if $(STATIC),-tags 'fts5 netgo osusergo sqlite_omit_load_extension' -ldflags '$(LDFLAGS) -extldflags -static',-tags fts5 -ldflags '$(LDFLAGS)')

.PHONY: build install dist release test-dist test-release test-caseless test test-reftable lint first-release e2e fuzz manual kills demo demo-web bench bench-quality prices clean compiler

build: compiler
	go build $(BUILD_FLAGS) -o $(BINARY) ./cmd/backtrail

compiler:
	@command -v go >/dev/null || { echo "backtrail needs Go 1.26 or later: https://go.dev/dl" >&2; exit 1; }
	@set -- $$(go env CC); command -v "$$1" >/dev/null || { echo "backtrail needs a C compiler for SQLite, and $$1 was not found." \
		"Install one with 'apt install build-essential', 'dnf install gcc' or 'xcode-select --install'." >&2; exit 1; }

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(BINARY) "$(DESTDIR)$(PREFIX)/bin/backtrail"

ZIG     ?= zig
RELEASE  = go run ./scripts/release -version $(VERSION) -commit $(COMMIT) -address $(ADDRESS) -name $(NPM_NAME)

dist: compiler
	@$(RELEASE)

release:
	@CGO_ENABLED=0 $(RELEASE) -zig "$(ZIG)"

test-dist: dist
	sh scripts/test-dist.sh

# These try what `make release` has left in dist.
test-release:
	sh scripts/test-dist.sh
	sh scripts/test-wine.sh dist/backtrail_*_windows_amd64.zip
	go test -tags release -count=1 -v ./scripts/release

test-caseless: compiler
	sh scripts/test-caseless.sh

# Tests run the built binary, whose changes go test's cache of results cannot see.
# On a busy machine one package can outlast the default limit of ten minutes.
GO_TEST = go test -tags fts5 -count=1 -timeout 30m

test: compiler
	$(GO_TEST) ./...

# NEW_GIT is the folder of a git from 2.45 on.
test-reftable: compiler
	PATH="$(NEW_GIT):$$PATH" GIT_DEFAULT_REF_FORMAT=reftable $(GO_TEST) ./internal/git ./ancestry ./cmd/backtrail

lint: $(LINT)
	@unformatted=$$(gofmt -l *.go ancestry bench cmd index internal query scripts snapshot); \
		test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted" >&2; exit 1; }
	go vet -tags fts5,e2e,release ./...
	for system in darwin windows; do GOOS=$$system CGO_ENABLED=0 go vet -tags fts5 ./... || exit; done
	"$(LINT)" run

e2e: compiler $(CLAUDE)/installed $(CODEX)/installed $(GEMINI)/installed $(OPENCODE)/installed $(COPILOT)/installed $(PI)/installed $(AXE)/installed first-release
	@$(MAKE) -s "$(PI_NODE)/installed"
	BACKTRAIL_E2E_RELEASE="$(TOOLS)/$(FIRST_RELEASE)/backtrail" \
	BACKTRAIL_E2E_CLAUDE="$(CLAUDE)/node_modules/@anthropic-ai/claude-code-$(PLATFORM)/claude" \
	BACKTRAIL_E2E_CODEX="$(CODEX)/node_modules/.bin/codex" \
	BACKTRAIL_E2E_GEMINI="$(GEMINI)/node_modules/.bin/gemini" \
	BACKTRAIL_E2E_OPENCODE="$(OPENCODE)/node_modules/opencode-$(PLATFORM)/bin/opencode" \
	BACKTRAIL_E2E_COPILOT="$(COPILOT)/node_modules/@github/copilot-$(PLATFORM)/copilot" \
	BACKTRAIL_E2E_AXE="$(AXE)/node_modules/axe-core/axe.min.js" \
	BACKTRAIL_E2E_PI="$(PI)/node_modules/.bin/pi" \
	BACKTRAIL_E2E_NODE="$(PI_NODE)/node_modules/node-$(PLATFORM)/bin/node" \
		go test -tags fts5,e2e -count=1 -timeout 20m -v $(E2E) ./internal/e2e

FUZZTIME ?= 2m
fuzz: compiler
	@set -e; for package in ./index ./query ./internal/git ./internal/agent/clients ./internal/importer ./internal/download ./internal/web ./internal/jsonl; do \
		for target in $$(go test -tags fts5 -list '^Fuzz' $$package | grep '^Fuzz'); do \
			go test -tags fts5 -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

# Rewrites the list of commands, and the output in the manual's examples.
manual: compiler
	go test -tags fts5 -count=1 -run 'TheManualShows|TheListOfCommands' ./cmd/backtrail -update

kills: build
	go run -tags fts5 ./bench/kills -binary bin/backtrail

demo: build
	@sh docs/demo/run.sh bin/backtrail

demo-web: build
	@sh docs/demo/run.sh bin/backtrail web --no-open

bench: build
	go run -tags fts5 ./bench/speed -binary bin/backtrail -data "$(DATA)" $(BENCH)

bench-quality: build
	@test -n "$(DATA)" || { echo "usage: make bench-quality DATA=folder; docs/benchmarks.md says what it holds" >&2; exit 1; }
	go run -tags fts5 ./bench/quality -binary bin/backtrail -data "$(DATA)" $(BENCH)

prices:
	sh scripts/prices.sh

clean:
	rm -rf bin dist

# A clone without that commit goes without the test of an upgrade.
first-release:
	@if [ ! -x "$(TOOLS)/$(FIRST_RELEASE)/backtrail" ] && git cat-file -e $(FIRST_RELEASE) 2>/dev/null; then \
		source=$$(mktemp -d) && git archive $(FIRST_RELEASE) | tar -xC "$$source" && \
		go build -C "$$source" -tags fts5 -o "$(TOOLS)/$(FIRST_RELEASE)/backtrail" ./cmd/backtrail && rm -rf "$$source"; \
	fi

$(LINT):
	GOBIN="$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# An install script might run the client outside the tests' sandbox, so none is run, and the native binaries are named above.
$(TOOLS)/npm/%/installed:
	npm install --prefix "$(@D)" --ignore-scripts --no-audit --no-fund $*
	touch "$@"
