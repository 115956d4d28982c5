#!/usr/bin/env bash
# Type-checks the code for Windows and macOS. Nothing is linked, so C code is not compiled at all.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
packages=("${targets[@]/#/rust-std-}")
scripts/conda.sh rust-cross rust=1.96 "${packages[@]/%/=1.96}"
export PATH="$CACHE/rust-cross/bin:$PATH" TARGET_CC=true TARGET_AR=true PYO3_CROSS_PYTHON_VERSION=3.11
host=$(rustc -vV | sed -n 's/^host: //p' | tr 'a-z-' 'A-Z_')
env "CARGO_TARGET_${host}_LINKER=cc" cargo clippy --locked --target-dir target/cross \
  "${targets[@]/#/--target=}" --workspace --exclude tickmint-wasm -- -D warnings
