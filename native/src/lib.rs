//! Snowflake IDs, segment IDs, order numbers and hybrid logical clock stamps that fail rather than
//! repeat.
//!
//! ```
//! let ids = tickmint::Snowflake::builder().store("memory:").build()?;
//! let (first, second) = (ids.next_id()?, ids.next_id()?);
//! assert!(first < second);
//! # Ok::<(), tickmint::Error>(())
//! ```
//!
//! The rules are in `tickmint-core`. This crate adds what they need from a machine: clocks, time
//! zones, waiting, refill threads, fork handling, cursor files and stores. Every generator can be
//! shared between threads.

pub mod admin;
mod builder;
mod clock;
mod cursors;
pub mod driver;
mod fork;
#[rustfmt::skip]
mod generated;
mod generators;
pub mod metrics;
mod random;
mod setters;
mod stores;
mod uuids;
mod zones;

pub use builder::{Builder, HostError};
pub use cursors::state_dir;
pub use generators::{Backfill, Hlc, OrderNumbers, Segments, Snowflake};
pub use stores::{MemoryStore, Store};
pub use tickmint_core::{
    CheckDigit, Civil, Code, Concern, Error, Facts, Failure, Figure, Finding, FindingCode, Health,
    IdText, Layout, MAX_MARK, Mode, OrderFormat, OrderNumber, OrderParser, Parts, PublicId,
    Reservation, Result, Scrambler, Seam, Stamp, Stats, Status, TextForm, Uuid, closest,
    creditor_reference, damm, gs1, luhn, luhn_shifted, mod97, parse_creditor_reference, parse_uuid,
    ulid_text, uuid7_range, uuid7_unix_ms, verhoeff,
};
pub use uuids::{uuid7, uuid7_after, uuid7_array, uuid7_string};

#[cfg(doctest)]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;
