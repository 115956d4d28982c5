//! Tickmint for WebAssembly. Only the TypeScript layer in `bindings-node` calls it.
//!
//! It is built once for each feature below, and a bundler keeps the modules that a page imports.
//!
//! | Feature   | Holds                                                        |
//! | --------- | ------------------------------------------------------------ |
//! | `ids`     | Snowflake IDs, segments and layouts                          |
//! | `orders`  | Order numbers, and all that `checks` has                     |
//! | `hlc`     | The hybrid logical clock and its stamps                      |
//! | `text`    | Text forms and scrambling                                    |
//! | `public`  | Public IDs and TypeIDs                                       |
//! | `uuid`    | UUIDv7                                                       |
//! | `checks`  | Order formats and check digits, for `tickmint/validate`      |
//! | `testing` | The store contract and marks in memory, for `tickmint/testing` |
//!
//! wasm-bindgen wraps integers that are out of range, so unchecked ones cross as 128 bits, to which
//! JavaScript has clamped them. A panic is a trap, which JavaScript turns into the error `internal`.

// Each module uses a part of the helpers, and on other targets, which only lint, nothing is exported.
#![allow(dead_code)]
// The standard library's allocator and panic messages would be a third of the download.
#![cfg_attr(target_arch = "wasm32", no_std)]

extern crate alloc;

#[cfg(feature = "checks")]
mod checks;
#[cfg(feature = "engine")]
mod engine;
#[cfg(any(feature = "hlc", feature = "ids", feature = "public", feature = "text"))]
mod id;
mod js;
#[cfg(feature = "ids")]
mod layout;
#[cfg(feature = "engine")]
mod machine;
mod one_thread;
#[cfg(feature = "orders")]
mod orders;
#[cfg(feature = "public")]
mod public_id;
#[cfg(feature = "engine")]
mod quick;
mod scratch;
#[cfg(feature = "hlc")]
mod stamp;
#[cfg(feature = "testing")]
mod testing;
#[cfg(feature = "text")]
mod text;
#[cfg(feature = "uuid")]
mod uuid;

use wasm_bindgen::prelude::*;

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[cfg(target_arch = "wasm32")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}

#[wasm_bindgen(start)]
fn start() {
    tickmint_core::use_camel_case();
}
