# make          static binaries in bin/
# make install  into PREFIX (and DESTDIR), with the man page and completions
# make test     every test; the pinned agents go into a cache first
# make lint     golangci-lint, go vet, actionlint, and the embedded seccomp programs
# make demo     a real agent under guarded, with no key
# make bench    paired ratios; CASES="start hook" picks some
# make dist     .deb, .rpm and tar packages in dist/

PREFIX  ?= /usr/local
VERSION ?= $(shell scripts/version)
ARCHES  ?= amd64 arm64
FORMATS ?= deb rpm tar
BIN     ?= bin
DIST    ?= dist

# One set of flags for building, testing and linting lets them share Go's cache.
# The tag leaves out a Markdown parser that would cost every start a millisecond.
export CGO_ENABLED := 0
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -trimpath -tags=urfave_cli_no_docs
BUILD = go build -ldflags '-s -w -X main.version=$(VERSION)'

# The one package that needs cgo. It compiles the seccomp programs that the binary embeds.
FILTER = sandbox/internal/filter

.PHONY: all install uninstall test lint lint-go lint-filter lint-workflow generate demo bench dist clean

all:
	$(BUILD) -o $(BIN)/ ./cmd/...

# Only builds when there is nothing to install: under sudo, go is seldom on the PATH.
$(BIN)/supervise:
	$(MAKE) all

install: $(BIN)/supervise
	scripts/stage $(BIN) $(BIN)/supervise '$(DESTDIR)$(PREFIX)'

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -f bin/supervise bin/supervise-containerd share/man/man1/supervise.1.gz \
		share/bash-completion/completions/supervise share/zsh/site-functions/_supervise \
		share/fish/vendor_completions.d/supervise.fish

# Uncached, since go test cannot know that the end-to-end tests build supervise from the whole module.
test:
	@scripts/needs
	go test -count=1 -timeout 20m $(TESTFLAGS) ./...

lint: lint-go lint-filter lint-workflow

lint-go:
	go vet ./...
	scripts/tool golangci-lint run ./...

lint-filter:
	CGO_ENABLED=1 go vet -tags libseccomp ./$(FILTER)/...
	CGO_ENABLED=1 scripts/tool golangci-lint run --build-tags libseccomp ./$(FILTER)/...
	cd $(FILTER) && CGO_ENABLED=1 go run -tags libseccomp ./compile -check

# With the action named as a local one, actionlint checks its inputs and outputs too.
lint-workflow:
	sed 's|uses: .*/supervise@.*|uses: ./|' packaging/github/example.yml | \
		scripts/tool actionlint -stdin-filename packaging/github/example.yml -

generate:
	CGO_ENABLED=1 go generate ./...

demo:
	@go run ./test/demo

bench:
	@go run ./test/bench $(BENCHFLAGS) $(CASES)

dist: all
	for arch in $(ARCHES); do \
		GOARCH=$$arch $(BUILD) -o $(BIN)/$$arch/ ./cmd/... && \
		scripts/package '$(VERSION)' $$arch $(BIN) $(DIST) $(FORMATS) || exit; \
	done
	cd $(DIST) && sha256sum supervise* > SHA256SUMS

clean:
	rm -rf bin dist
