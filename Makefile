# Tools go to CACHE, outside the checkout. Tests, examples and benchmarks use the packages from
# dist/, installed under build/ as a user would install them.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:
.DEFAULT_GOAL := test
.PHONY: demo test dist bench lint format mutants clean test-rust test-python test-js test-faults-long servers fuzz
.PHONY: test-installs service-tools release released lint-project generate sanitize

export CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tickmint
PYTHON ?= python3
LINTERS := $(CACHE)/linters/bin
TARGET := $(or $(CARGO_TARGET_DIR),target)
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
CORE := Cargo.toml Cargo.lock core/Cargo.toml $(shell find core/src -name '*.rs')
NATIVE := $(CORE) native/Cargo.toml $(shell find native/src -name '*.rs')
CLI := cli/Cargo.toml $(shell find cli/src -type f)

include bindings-python/rules.mk bindings-wasm/rules.mk bindings-node/rules.mk
include bindings-uniffi/rules.mk spring-boot-starter/rules.mk docs.mk

# It needs neither servers nor the command, and so builds without them.
demo: build/python-build
	rm -rf build/demo
	$(VENV)/maturin build --release --locked --no-default-features --interpreter $(VENV)/python --out build/demo
	$(VENV)/pip install --quiet --target build/demo/site build/demo/*.whl
	PYTHONPATH=build/demo/site $(VENV)/python examples/python/demo.py

dist: build/wheel-built $(SDIST) $(TARBALL) $(JAR) dist/tickmint

# Joins what scripts/release-build.sh has left in build/release for each platform.
release: $(SDIST) $(TARBALL) build/uniffi/generated
	rm -rf dist/release && mkdir dist/release
	cp -r build/release/jvm/* build/uniffi/resources && $(MAKE) --always-make --old-file=build/uniffi/generated $(JAR)
	$(MAKE) $(STARTER) && cp $(SDIST) $(JAR) $(STARTER) build/release/python/* dist/release
	node scripts/npm-packages.mjs $(TARBALL) build/release/addons dist/release

dist/tickmint: $(NATIVE) $(CLI)
	cargo build --release --locked -p tickmint-cli
	mkdir -p dist && cp $(TARGET)/release/tickmint $@

test: lint test-rust mutants test-js test-python test-jvm swift-if-present
	fuzz/run.sh 2

test-rust:
	cargo test --locked -p tickmint-core -p tickmint -p tickmint-cli --features tickmint/servers
	cargo run --locked -p tickmint --features servers --example threads

test-python: dist/tickmint servers released service-tools

service-tools:
	scripts/need.sh chromium chromium && scripts/need.sh faketime faketime

# The wheel of the first release, which draws beside this one in the tests.
released: build/python-build
	scripts/released.sh $(VENV)

test-installs: build/python-test build/python-installed $(SDIST) $(TARBALL)
	scripts/conda.sh free-threaded python-freethreading=3.14
	$(VENV)/pytest --quiet tests/installs

servers:
	scripts/servers.sh

# The fault suite, until it has checked 100 million values, and fifty restarts of each server.
test-faults-long: build/python-test build/python-installed $(JS_INSTALLED) dist/tickmint servers
	TICKMINT_FAULT_VALUES=100000000 $(VENV)/pytest --quiet --capture=no --timeout=3600 tests/fleet/test_{faults,losses}.py

# Removes safety rules one at a time, and expects the simulation or loom to notice each.
mutants:
	$(PYTHON) scripts/mutants.py

# Runs the unsafe code under AddressSanitizer.
sanitize: build/python-test $(JS_INSTALLED)
	scripts/sanitize.sh $(VENV)/python

FUZZ_SECONDS ?= 300
fuzz:
	fuzz/run.sh $(FUZZ_SECONDS)

lint: lint-project lint-python lint-js lint-jvm
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
	for crate in bench/rust fuzz scripts/*-bindgen; do \
		cargo fmt --manifest-path $$crate/Cargo.toml --check; \
		cargo clippy --locked --manifest-path $$crate/Cargo.toml --target-dir target -- -D warnings; \
	done

lint-project:
	scripts/conda.sh linters actionlint=1.7 shellcheck=0.11 cargo-deny=0.19
	PATH="$(LINTERS):$$PATH" actionlint .github/workflows/*
	$(LINTERS)/shellcheck .ci/run scripts/*.sh fuzz/run.sh
	$(LINTERS)/cargo-deny --locked check licenses
	$(PYTHON) scripts/version.py
	$(PYTHON) scripts/circles.py
	$(PYTHON) -m scripts.generate --check
	scripts/cross-check.sh

# Writes each language's options, codes and figures from the core's declarations.
generate:
	$(PYTHON) -m scripts.generate

format: build/python-test $(TEST_TOOLS) format-jvm
	for crate in . bench/rust fuzz scripts/*-bindgen; do cargo fmt --all --manifest-path $$crate/Cargo.toml; done
	$(VENV)/ruff check --fix-only --quiet && $(VENV)/ruff format --quiet
	$(TEST_BIN)/biome check --write

# BENCH names the parts to run, such as "rust python". With --write, the docs take the figures.
bench: build/python-installed build/python-bench build/python-test $(JS_INSTALLED) build/bench-tools
bench: dist/tickmint servers bench-jvm bench-swift
	scripts/need.sh wrk wrk && scripts/need.sh /usr/sbin/nginx nginx-light && scripts/need.sh chromium chromium
	cd bench && rm -rf node_modules/tickmint && npm install --silent --no-save --no-audit --no-fund ../$(TARBALL)
	cargo build --release --locked --manifest-path bench/rust/Cargo.toml --target-dir target
	$(VENV)/python bench/report.py $(BENCH)
	$(TEST_BIN)/biome format --write docs/benchmarks.md

clean:
	rm -rf build dist target node_modules {bench,site,tests,tests/bundlers,tests/frameworks/migrators}/node_modules
	rm -rf bindings-node/{dist,generated}
