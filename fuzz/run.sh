#!/usr/bin/env bash
# Runs each fuzz target under libFuzzer, on stable Rust: run.sh SECONDS
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/need.sh c++ g++
host=$(rustc -vV | sed -n 's/^host: //p')
coverage=-Cllvm-args=-sanitizer-coverage
RUSTFLAGS="-Cpasses=sancov-module $coverage-level=4 $coverage-inline-8bit-counters $coverage-pc-table $coverage-trace-compares" \
  cargo build --quiet --release --locked --manifest-path fuzz/Cargo.toml --target "$host" --target-dir target/fuzz
for source in fuzz/src/bin/*.rs; do
  name=$(basename "$source" .rs)
  corpus=build/fuzz/$name
  mkdir -p "$corpus"
  number=0
  while IFS= read -r seed; do
    number=$((number + 1))
    printf %s "$seed" >"$corpus/seed-$number"
  done <fuzz/seeds.txt
  "target/fuzz/$host/release/$name" -max_total_time="$1" -max_len=600 -timeout=10 -artifact_prefix="$corpus-" \
    "$corpus" 2>"$corpus.log" || { tail -n 30 "$corpus.log"; exit 1; }
  echo "$name: $(tail -n 1 "$corpus.log")"
done
