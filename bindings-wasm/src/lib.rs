//! Tickmint for WebAssembly. Only the TypeScript layer in `bindings-node` calls it.
//!
//! wasm-bindgen wraps integers that are out of range, so unchecked ones cross as text.

// Nothing is exported on other targets, where the crate is only linted.
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]

mod checks;
#[cfg(feature = "generators")]
mod engine;
#[cfg(feature = "generators")]
mod values;

use tickmint_core::{Error, wire};

/// What JavaScript catches, and turns into a `TickmintError`.
type Thrown = String;

fn throw(error: Error) -> Thrown {
    wire::error(&error)
}
