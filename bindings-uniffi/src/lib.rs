//! What the Java classes in `jvm/` and the Swift ones in `swift/` call. No user sees these types.
//!
//! Integers are signed, since Java cannot call Kotlin's methods that take unsigned ones.

#![allow(missing_docs)]

mod direct;
mod engine;
mod host;
mod lease;
mod orders;
mod values;

use std::{error::Error as _, fmt};

uniffi::setup_scaffolding!();

#[derive(Debug, uniffi::Error)]
pub enum RawError {
    Failed {
        code: String,
        text: String,
        retryable: bool,
        /// -1 if there is none.
        position: i32,
        /// The host's ticket for what its callback threw, or 0.
        ticket: i64,
    },
}

type Result<T> = std::result::Result<T, RawError>;

impl From<tickmint::Error> for RawError {
    fn from(error: tickmint::Error) -> Self {
        let thrown = error.source().and_then(|cause| cause.downcast_ref::<host::Thrown>());
        Self::Failed {
            code: error.code().as_str().into(),
            text: error.message().into(),
            retryable: error.retryable(),
            position: error.position().map_or(-1, |position| position as i32),
            ticket: thrown.map_or(0, |host::Thrown::Threw { ticket, .. }| *ticket),
        }
    }
}

impl fmt::Display for RawError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Failed { text, .. } = self;
        f.write_str(text)
    }
}

/// A name and a number.
#[derive(uniffi::Record)]
pub struct Entry {
    name: String,
    value: i64,
}

fn entries<'a>(entries: impl Iterator<Item = (&'a str, u64)>) -> Vec<Entry> {
    entries.map(|(name, value)| Entry { name: name.into(), value: value as i64 }).collect()
}
