#!/usr/bin/env bash
# Type-checks the code for Windows and macOS. Nothing is linked, so C code is not compiled at all.
set -euo pipefail
cd "$(dirname "$0")/.."

targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
packages=("${targets[@]/#/rust-std-}")
scripts/conda.sh rust-cross rust=1.96 "${packages[@]/%/=1.96}"
mkdir -p target/cross
# Build scripts expect the archive to be there, if only empty.
cat >target/cross/ar <<'END'
#!/bin/sh
for word; do case $word in *.a) touch "${word#-out:}" ;; esac; done
END
chmod +x target/cross/ar
export PATH="$CACHE/rust-cross/bin:$PATH" TARGET_CC=true TARGET_AR=$PWD/target/cross/ar
export AWS_LC_SYS_PREBUILT_NASM=1 PYO3_CROSS_PYTHON_VERSION=3.11
host=$(rustc -vV | sed -n 's/^host: //p' | tr 'a-z-' 'A-Z_')
env "CARGO_TARGET_${host}_LINKER=cc" cargo clippy --locked --target-dir target/cross \
  "${targets[@]/#/--target=}" --workspace --exclude tickmint-wasm -- -D warnings
