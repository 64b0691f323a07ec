GO ?= go
# Names the build in `pessimilter --version`. Left empty, Go takes it from the checkout.
VERSION ?=

export CGO_ENABLED = 0

.PHONY: build test

build:
	$(GO) build -ldflags '-s -w -X main.release=$(VERSION)' -o bin/pessimilter ./cmd/pessimilter

test:
	$(GO) test ./...
