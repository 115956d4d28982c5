# Tools go to CACHE, outside the checkout. Tests, examples and benchmarks use the packages from
# dist/, installed under build/ as a user would install them.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:
.DEFAULT_GOAL := test
.PHONY: demo test dist bench lint format mutants clean test-rust test-python test-js

export CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tickmint
PYTHON ?= python3
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
CORE := Cargo.toml Cargo.lock core/Cargo.toml $(shell find core/src -name '*.rs')
NATIVE := $(CORE) native/Cargo.toml $(shell find native/src -name '*.rs')

include bindings-python/rules.mk bindings-wasm/rules.mk bindings-node/rules.mk

demo: build/python-installed
	$(VENV)/python examples/python/demo.py

dist: build/wheel-built dist/tickmint-$(VERSION).tar.gz $(TARBALL)

test: lint test-rust mutants test-js test-python

test-rust:
	cargo test --locked -p tickmint-core -p tickmint
	cargo run --locked -p tickmint --example threads

# Removes safety rules one at a time, and expects the simulation or loom to notice each.
mutants:
	$(PYTHON) scripts/mutants.py

lint: lint-python lint-js
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	for crate in bench/rust scripts/wasm-bindgen; do \
		cargo fmt --manifest-path $$crate/Cargo.toml --check; \
		cargo clippy --locked --manifest-path $$crate/Cargo.toml --target-dir target -- -D warnings; \
	done

format: build/python-test $(NPM_TOOLS)
	for crate in . bench/rust scripts/wasm-bindgen; do cargo fmt --all --manifest-path $$crate/Cargo.toml; done
	$(VENV)/ruff check --fix-only --quiet && $(VENV)/ruff format --quiet
	$(NPM_BIN)/biome check --write

bench: build/python-installed build/python-bench $(JS_INSTALLED) bench/node_modules/.package-lock.json
	cargo run --quiet --release --locked --manifest-path bench/rust/Cargo.toml --target-dir target
	$(VENV)/python bench/python/peers.py
	node bench/js/node.mjs

bench/node_modules/.package-lock.json: bench/package-lock.json
	cd bench && npm ci --no-audit --no-fund

clean:
	rm -rf build dist target node_modules bench/node_modules
	rm -rf bindings-node/{dist,generated,node_modules}
