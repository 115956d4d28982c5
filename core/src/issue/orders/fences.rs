//! What seams, floors and pruning mean for the keys of a period.

use alloc::{string::String, vec, vec::Vec};

use super::settings::{EARLY_MS, Settings};
use crate::{
    err,
    issue::call::MAX_READING_MS,
    report::{Error, Result},
    reserve::{
        SKEW_MS, Seam,
        ask::Purpose,
        keys,
        margin::{self, Counter},
        skip::{Stuck, Terms},
    },
    values::{Iso, OrderFormat},
};

/// No zone is further ahead of UTC.
const EAST_MS: i64 = 14 * 3_600_000;

#[derive(Clone, Copy, Default)]
pub(super) struct Fences {
    /// Periods that start before this have been pruned.
    pub pruned: i64,
    seam: Seam,
    /// The floor that was given by hand for all keys of the name, and the seam that it was for.
    given: [u64; 2],
    /// The mark of [`keys::seam_clock`].
    clock_ms: u64,
}

/// Whether writes that were lost at `seam_ms` can have touched a period, in any zone.
fn is_touched(start: i64, seam_ms: u64) -> bool {
    seam_ms > 0 && start - EAST_MS - EARLY_MS <= (seam_ms + SKEW_MS) as i64
}

impl Fences {
    pub fn keys(name: &str, format: &OrderFormat) -> Vec<String> {
        let [floor, seam] = keys::serial_floor(name);
        let clock = keys::seam_clock(format.period_ms().unwrap_or(0) as u64);
        vec![keys::pruned(name, format.printed_len()), floor, seam, clock]
    }

    /// `marks` are those of the [`keys`](Self::keys). Returns whether a floor has been given.
    pub fn update(&mut self, seam: Seam, marks: &[u64]) -> bool {
        let (pruned, given) = (self.pruned.max(marks[0] as i64), [marks[1], marks[2]]);
        core::mem::replace(self, Self { pruned, seam, given, clock_ms: marks[3] }).given != given
    }

    pub fn check(self, start: i64) -> Result<()> {
        if start >= self.pruned {
            return Ok(());
        }
        Err(err!(
            TimeOutOfRange,
            "the clock is in a period that has been pruned from the store ({}); correct the clock",
            Iso(start)
        ))
    }

    /// Whether the keys of a period have to skip past the latest seam.
    pub fn touch(self, start: i64) -> bool {
        is_touched(start, self.seam.unix_ms)
    }

    /// What the skip of one of those keys needs to know.
    pub fn terms<'a>(
        self,
        start: i64,
        key: &'a str,
        purpose: Purpose,
        settings: &Settings,
    ) -> Terms<'a> {
        let Self { seam, given, clock_ms, .. } = self;
        let period = settings.format.period_ms().map(|period_ms| {
            let seam_ms = seam.unix_ms.min(MAX_READING_MS as u64) as i64;
            let opened_ms = start - settings.offset_ms(seam_ms) - settings.early_ms();
            let length_ms = period_ms as u64;
            let burden_ms =
                (clock_ms + seam.doubt.worth_ms(length_ms)).saturating_add_signed(-opened_ms);
            margin::Period { length_ms, age_ms: (seam_ms - opened_ms).try_into().ok(), burden_ms }
        });
        // A floor cannot be meant for a period that had not begun at the seam it was given for.
        let is_meant = period.is_none_or(|period| {
            period.age_ms.is_some_and(|age_ms| age_ms >= seam.unix_ms.saturating_sub(given[1]))
        });
        Terms {
            key,
            name: key,
            counter: Counter::serials(settings.format.max_serial(), period),
            is_wiped: is_touched(start, seam.wiped_ms),
            given: (if is_meant { given[0] } else { 0 }, given[1] == seam.unix_ms),
            purpose,
        }
    }
}

pub(super) fn needs_floor(stuck: Stuck, name: &str) -> Error {
    err!(
        StoreRegressed,
        "{}; find the highest serial in use, go well above it, and run tickmint store floor \
         --serial {name}=SERIAL (with 1 if the name is new)",
        stuck.reason()
    )
}
