# Each part keeps its rules in its own folder. Tools live in CACHE, outside the checkout.
SHELL := bash
.SHELLFLAGS := -euo pipefail -c
.DELETE_ON_ERROR:
.NOTPARALLEL:
.DEFAULT_GOAL := test

CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/tickmint
RUST_SOURCES := Cargo.toml Cargo.lock core/Cargo.toml native/Cargo.toml \
	$(shell find core/src native/src -name '*.rs')

include $(wildcard */rules.mk)
