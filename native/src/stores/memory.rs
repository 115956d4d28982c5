//! A store in memory that several generators can share.

use std::{sync::Mutex, time::Duration};

use tickmint_core::{Error, Failure, Reservation, Result, err};

use crate::{Store, fork};

/// Marks that last as long as this value does, for tests with several generators on one store.
/// In a forked child it fails with `store_unsafe`.
#[derive(Debug)]
pub struct MemoryStore {
    generation: u64,
    marks: Mutex<tickmint_core::MemoryStore>,
}

impl Default for MemoryStore {
    fn default() -> Self {
        Self { generation: fork::generation(), marks: Mutex::default() }
    }
}

impl Store for MemoryStore {
    fn reserve(&self, reservation: &Reservation, _timeout: Duration) -> Result<u64, Failure> {
        if self.generation != fork::generation() {
            return Err(Failure::Lasting(inherited()));
        }
        Ok(fork::lock(&self.marks).reserve(reservation))
    }
}

pub(crate) fn inherited() -> Error {
    err!(
        StoreUnsafe,
        "this memory store was copied by a fork, so parent and child would issue the same values; \
         use a file store"
    )
}
