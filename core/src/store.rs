//! The one store operation, and the `memory:` store.

use alloc::string::String;
use core::{fmt, ops::Range};

use crate::Map;

/// The largest mark.
pub const MAX_MARK: u64 = i64::MAX as u64;

/// The arguments of `reserve`. All three numbers are at most [`MAX_MARK`].
///
/// A store reads the key's mark (0 if missing), writes the end of [`Reservation::grant`] if there
/// is one, and returns the mark that it read: all atomically, and durably before it returns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reservation {
    /// ASCII, in the form `kind/name/…`.
    pub key: String,
    /// The lowest value that may be granted.
    pub floor: u64,
    /// How many values are wanted.
    pub count: u64,
    /// The grant must end at or before this.
    pub limit: u64,
}

impl Reservation {
    /// Changes nothing, and so only reads the mark.
    pub fn read(key: &str) -> Self {
        Self::raise(key, 0)
    }

    /// Raises the mark to `mark`, if it is lower.
    pub fn raise(key: &str, mark: u64) -> Self {
        Self { key: key.into(), floor: mark, count: 0, limit: mark }
    }

    /// What a store whose mark was `mark` grants.
    pub fn grant(&self, mark: u64) -> Option<Range<u64>> {
        let start = mark.max(self.floor);
        (start <= self.limit.checked_sub(self.count)?).then(|| start..start + self.count)
    }

    /// The highest start that is granted, unless the reservation can change no mark.
    pub fn highest_start(&self) -> Option<u64> {
        self.new_mark(0).map(|_| self.limit - self.count)
    }

    /// The mark to write in place of `mark`, if it changes.
    pub fn new_mark(&self, mark: u64) -> Option<u64> {
        self.grant(mark).map(|grant| grant.end).filter(|&end| end != mark)
    }
}

/// Marks that last as long as this value does.
#[derive(Clone, Debug, Default)]
pub struct MemoryStore(Map<String, u64>);

impl MemoryStore {
    /// Applies a reservation and returns the mark as it was before.
    pub fn reserve(&mut self, reservation: &Reservation) -> u64 {
        let mark = self.0.get(&reservation.key).copied().unwrap_or(0);
        if let Some(new_mark) = reservation.new_mark(mark) {
            self.0.insert(reservation.key.clone(), new_mark);
        }
        mark
    }
}

/// A number from 1 to 2^52 that stands for a text: its FNV-1a hash, modulo 2^52, plus one.
/// Stores keep it, so it can never change.
pub(crate) fn fingerprint(text: fmt::Arguments<'_>) -> u64 {
    let hash = alloc::fmt::format(text).bytes().fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    hash % (1 << 52) + 1
}
