#!/usr/bin/env bash
# Runs cargo with a toolchain that has the wasm32 target, and installs one if need be.
set -euo pipefail

target=wasm32-unknown-unknown
own="$CACHE/rust-wasm"

if [[ -d "$(rustc --print sysroot)/lib/rustlib/$target" ]]; then
  exec cargo "$@"
elif [[ -d "$own/lib/rustlib/$target" ]] || command -v micromamba >/dev/null; then
  "$(dirname "$0")/conda.sh" rust-wasm rust=1.96 "rust-std-$target=1.96"
  # Build scripts run on this machine, and link with its own compiler.
  host=$("$own/bin/rustc" -vV | sed -n 's/^host: //p' | tr 'a-z-' 'A-Z_')
  exec env "CARGO_TARGET_${host}_LINKER=cc" PATH="$own/bin:$PATH" "$own/bin/cargo" "$@"
elif command -v rustup >/dev/null; then
  rustup target add "$target"
  exec cargo "$@"
fi
echo "Rust's $target target is missing. Install it, or rustup or micromamba to fetch it." >&2
exit 1
