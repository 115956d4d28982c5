//! Tickmint for Rust programs.

pub use tickmint_core::{Code, Error};
