export CGO_ENABLED = 0
# A cache shared with another checkout reports findings against that one's paths.
export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/lint-cache

TOOLS    := .tools
PROGRAMS := gitea=1.25.5 gh
LINTER   := golangci-lint=2.12.2
RELEASER := goreleaser=2.11.2 actionlint
SYSTEMS  := linux darwin windows
REVIEWER ?= rules

.PHONY: build install demo test soak e2e live bench lint release extras clean

build:
	go build -ldflags='-s -w' -o bin/ ./cmd/mergelens

install:
	go install -ldflags='-s -w' ./cmd/mergelens

demo: build
	@rm -rf bin/demo
	@sh examples/demo.sh "$(CURDIR)/bin" $(REVIEWER) bin/demo

# The quick tests. `make e2e` runs these and all the others.
# Many tests wait for the disk or a child process, so two packages at a time would
# leave two cores partly idle. GOGC trades memory for CPU time, and `make lint` vets.
test:
	GOGC=off GOMEMLIMIT=400MiB go test -short -p=3 -vet=off ./internal/...

soak:
	go test -count=1 -timeout=2h -v ./internal/testkit/simulation -run TestHistories -histories 100000

e2e: $(TOOLS)/conda/installed $(TOOLS)/npm/installed
	MERGELENS_E2E_TOOLS="$(CURDIR)/$(TOOLS)" go test -count=1 -timeout=45m ./...

# Writes to the scratch repository that MERGELENS_LIVE_* name, and pays a model. See docs/contributing/live.md.
live: build
	go test -count=1 -timeout=2h -v ./e2e/live -run '$(RUN)' -live "$(CURDIR)/bin/mergelens"

# Prints the table of docs/contributing/performance.md, and fails if a target is missed.
bench:
	go test -run='^$$' -bench=Targets -benchtime=11x -timeout=30m ./e2e
	go test -run='^$$' -bench=. -benchtime=101x -p=1 ./internal/cli/inbox/...

lint: $(TOOLS)/lint/installed
	go mod tidy -diff
	for os in $(SYSTEMS); do \
	  GOOS=$$os go build ./... && GOOS=$$os go vet ./... && GOOS=$$os "$(TOOLS)/lint/bin/golangci-lint" run || exit 1; \
	done

# The archives and packages, into dist/. It publishes nothing.
release: $(TOOLS)/release/installed
	"$(TOOLS)/release/bin/actionlint"
	"$(TOOLS)/release/bin/actionlint" examples/ci/github*.yml examples/ci/gitea.yml
	"$(TOOLS)/release/bin/goreleaser" release --snapshot --clean --parallelism=1 --timeout=60m

extras: build
	mkdir -p bin/extras
	for shell in bash zsh fish; do bin/mergelens completion $$shell >bin/extras/mergelens.$$shell || exit 1; done
	bin/mergelens completion powershell >bin/extras/mergelens.ps1
	bin/mergelens man >bin/extras/mergelens.1 && gzip -9nf bin/extras/mergelens.1

clean:
	rm -rf bin dist "$(TOOLS)"

$(TOOLS)/conda/installed: PACKAGES = $(PROGRAMS)
$(TOOLS)/lint/installed: PACKAGES = $(LINTER)
$(TOOLS)/release/installed: PACKAGES = $(RELEASER)
$(TOOLS)/%/installed: Makefile
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(@D)" --channel conda-forge $(PACKAGES)
	touch "$@"

$(TOOLS)/npm/installed: e2e/tools/package.json e2e/tools/package-lock.json
	mkdir -p "$(@D)" && cp $^ "$(@D)"
	cd "$(@D)" && npm ci --no-audit --no-fund
	touch "$@"
