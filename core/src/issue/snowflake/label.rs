//! Leaving a label with each claim, by which the holder of an ID's number can be named later.
//!
//! A label has one key for each number and hour, which holds its first claim, and a second key for
//! its last claim if there were several. So a program that claims all the time adds few keys.

use super::{grant::Grant, settings::Settings};
use crate::reserve::{Reservation, ask::Answer, keys};

/// A new claim. Nothing is issued from it until its label is on the store, since its IDs would
/// otherwise be put down to the number's previous holder.
pub(super) struct Unlabelled {
    pub grant: Grant,
    is_again: bool,
}

impl Unlabelled {
    pub fn new(grant: Grant) -> Self {
        Self { grant, is_again: false }
    }

    pub fn reservation(&self, settings: &Settings, name: &str) -> Reservation {
        let unix_ms = settings.layout.start_of(self.grant.ticks.start).max(1) as u64;
        let key = keys::holder(name, self.grant.worker, unix_ms, &settings.label, self.is_again);
        match self.is_again {
            false => Reservation::once(&key, unix_ms),
            true => Reservation::raise(&key, unix_ms),
        }
    }

    /// Returns whether the label is now on the store.
    pub fn answer(&mut self, answer: &Answer<'_>) -> bool {
        core::mem::replace(&mut self.is_again, true) || answer.old == 0
    }
}
