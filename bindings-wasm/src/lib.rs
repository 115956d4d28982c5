//! Tickmint for WebAssembly. Only the TypeScript layer in `bindings-node` calls it.
//!
//! wasm-bindgen wraps integers that are out of range, so unchecked ones cross as text.

// Nothing is exported on other targets, where the crate is only linted.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
// The standard library's allocator and panic messages would be a third of the download.
#![cfg_attr(target_arch = "wasm32", no_std)]

extern crate alloc;

mod checks;
#[cfg(feature = "generators")]
mod engine;
mod scratch;
#[cfg(feature = "testing")]
mod testing;
#[cfg(feature = "generators")]
mod values;

use alloc::string::String;

use tickmint_core::{Error, wire};

#[cfg(target_arch = "wasm32")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[cfg(target_arch = "wasm32")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    core::arch::wasm32::unreachable()
}

/// What JavaScript catches, and turns into a `TickmintError`.
type Thrown = String;

fn throw(error: Error) -> Thrown {
    wire::error(&error)
}
