#!/usr/bin/env bash
# Adds a TickmintFFI.xcframework for iOS, its simulator and macOS to dist/tickmint-swift.
# It needs Xcode and rustup. Arguments go to cargo: --features servers adds the stores on servers.
set -euo pipefail
cd "$(dirname "$0")/.."

make swift
package=dist/tickmint-swift
slices=()
for targets in aarch64-apple-ios "aarch64-apple-ios-sim x86_64-apple-ios" "aarch64-apple-darwin x86_64-apple-darwin"; do
  libraries=()
  for target in $targets; do
    rustup target add "$target"
    IPHONEOS_DEPLOYMENT_TARGET=16.0 MACOSX_DEPLOYMENT_TARGET=13.0 cargo rustc --release --locked \
      -p tickmint-uniffi --no-default-features "$@" --crate-type staticlib --target "$target"
    libraries+=("target/$target/release/libtickmint_ffi.a")
  done
  slice=build/apple/${targets%% *}
  mkdir -p "$slice"
  lipo -create "${libraries[@]}" -output "$slice/libtickmint_ffi.a"
  slices+=(-library "$slice/libtickmint_ffi.a" -headers "$package/Sources/TickmintFFI")
done
rm -rf "$package/TickmintFFI.xcframework"
xcodebuild -create-xcframework "${slices[@]}" -output "$package/TickmintFFI.xcframework"
