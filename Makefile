# `make help` lists the targets. The scripts that they call are in .make/.

GO      := .make/go
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
LDFLAGS := -X main.version=$(VERSION)
DISPLAYED := $(if $(filter Darwin,$(shell uname -s)),yes,$(DISPLAY))

# Only packages with tests: -race would spend minutes compiling OpenGL again for delta-desktop.
TESTED = $$($(GO) list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' ./...)

# Two package managers can't run at once, and go is parallel by itself.
.NOTPARALLEL:
.DEFAULT_GOAL := help
.PHONY: help run build cli test cover lint vet bench eval soak parts

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z]+:.*## / { printf "  make %-6s %s\n", $$1, $$2 }' Makefile

run: $(if $(DISPLAYED),build,cli) ## set up, build and start the tray app, or `delta shell` with no display
	@if [ -t 0 ] && [ -t 2 ]; then bin/delta setup || true; fi
	$(if $(DISPLAYED),bin/delta-desktop,bin/delta shell)

build: cli ## build bin/delta and bin/delta-desktop
	@.make/need desktop
	CGO_ENABLED=1 $(GO) build -ldflags '$(LDFLAGS)' -o bin/delta-desktop ./cmd/delta-desktop

cli: ## build bin/delta alone, which needs only Go
	@.make/need go
	CGO_ENABLED=0 $(GO) build -ldflags '$(LDFLAGS)' -o bin/delta ./cmd/delta

parts:
	@.make/need go desktop test
	$(GO) run ./cmd/e2e/parts/fetch

test: parts build ## set up, build and run every test with the race detector
	$(GO) test -race -timeout 30m $(TESTED)

cover: parts build ## run the tests and write coverage.out
	$(GO) test -timeout 30m -coverpkg ./... -coverprofile coverage.out ./...
	@$(GO) tool cover -func coverage.out | tail -n 1

lint: ## run golangci-lint, which holds the import rules, and shellcheck
	@.make/need go desktop lint
	.make/lint

vet: ## run go vet
	@.make/need go desktop
	$(GO) vet ./...

bench: build ## measure speed beside baselines
	$(GO) test -p 1 -run '^$$' -bench . $(TESTED)
	$(GO) run ./cmd/e2e/bench

eval: cli ## score the model that is set on everyday goals; EVALFLAGS='-limit 5m -only NAME,NAME'
	$(GO) run ./cmd/e2e/eval $(EVALFLAGS)

FUZZTIME ?= 1m
CHECKS   ?= 5000
soak: ## run each fuzz target for FUZZTIME and each property test CHECKS times
	@.make/need go desktop
	.make/soak $(FUZZTIME) $(CHECKS)
