//! The rules for ticks and stamps, which come from clocks that the service cannot trust.
//!
//! The fence of a seam assumes that no grant ends further ahead of the store's clock than the skew
//! and its number's reach. The service refuses any that does, so a browser whose clock is wrong can
//! neither spoil a worker number nor hold a grant that outlasts a fence.

use alloc::{string::String, vec::Vec};

use super::verdict::{Judged, Verdict, refuse, refuse_after};
use crate::{
    err,
    issue::snowflake::reach_of,
    report::{Error, Figure, Result},
    reserve::{
        Reservation, SKEW_MS, Seam, keys,
        witness::{Lock, Visit, Witness},
    },
    values::{COUNTER_BITS, Iso, Layout, Map},
};

/// What is kept of the names starts over at this many entries.
const MAX_KEPT: usize = 10_000;

pub(super) struct Clocks<L: Lock> {
    /// The store has only the fingerprint of a name's layout, so these are all that can be checked.
    layouts: Map<u64, Layout>,
    /// By the key of a reach: the seam at which it was read, the name's settings, and the reach.
    kept: L::Of<Map<String, (Seam, u64, u64)>>,
}

fn too_far(what: &str, ahead_ms: u64, store_ms: u64) -> Error {
    err!(
        InvalidConfig,
        "these {what} end {ahead_ms} ms further ahead of the store's clock ({}) than the service \
         allows; correct this machine's clock",
        Iso(store_ms as i64)
    )
    .with(Figure::OffsetMs, ahead_ms)
}

impl<L: Lock> Clocks<L> {
    pub fn new(layouts: Vec<Layout>) -> Self {
        let presets = Layout::preset_names().filter_map(|name| Layout::preset(name).ok());
        let entry = |layout| (keys::snowflake_settings("", &layout).count, layout);
        Self { layouts: presets.chain(layouts).map(entry).collect(), kept: L::new(Map::default()) }
    }

    /// The layout of a name if it is known, the recorded reach, the seam and the store's time.
    fn read(
        &self,
        (witness, visit): (&Witness<L>, Visit<'_>),
        name: &str,
        reach_key: &str,
    ) -> Result<((Seam, u64, u64), u64)> {
        let keys = [keys::settings(name, "snowflake", "").key, reach_key.into()];
        let seen = witness.look(visit, &keys)?;
        let found = (seen.seam, seen.marks[0], seen.marks[1]);
        if seen.marks[0] > 0 {
            L::with(&self.kept, |kept| {
                if kept.len() >= MAX_KEPT {
                    kept.clear();
                }
                kept.insert(reach_key.into(), found);
            });
        }
        Ok((found, seen.unix_ms))
    }

    pub fn ticks(
        &self,
        (witness, visit): (&Witness<L>, Visit<'_>),
        (name, worker): (&str, u64),
        reservation: &Reservation,
    ) -> Judged {
        let key = reach_of(name, &Layout::default(), worker).0;
        let judge = |((seam, settings, reach_ms), store_ms): ((Seam, u64, u64), u64)| {
            let Some(layout) = self.layouts.get(&settings) else { return Ok(Verdict::Write) };
            let reach_ms = reach_ms.max(reach_of(name, layout, worker).1);
            let tick = layout.tick_at(((store_ms + SKEW_MS) as i64).max(layout.epoch_ms()));
            let end = tick + reach_ms.div_ceil(layout.tick_ms() as u64).max(2);
            let ahead_ms =
                reservation.limit.saturating_sub(end).saturating_mul(layout.tick_ms() as u64);
            match too_far("ticks", ahead_ms, store_ms) {
                _ if ahead_ms == 0 => Ok(Verdict::Write),
                // A renewal that is a little early will do later.
                error if reservation.floor <= end => refuse(error.with_retryable(true)),
                error => refuse_after(seam, error),
            }
        };
        let kept = L::with(&self.kept, |kept| kept.get(&key).copied());
        let known = kept.zip(witness.known((visit.mono_ms)()));
        let known = known.filter(|((then, ..), (now, _))| then == now);
        match known.map(|(kept, (_, store_ms))| judge((kept, store_ms))) {
            Some(Ok(verdict)) => Ok(verdict),
            _ => judge(self.read((witness, visit), name, &key)?),
        }
    }
}

/// Stamps of a wild clock would drag all other clocks of the name along.
pub(super) fn stamps<L: Lock>(
    (witness, visit): (&Witness<L>, Visit<'_>),
    max_ahead_ms: u64,
    reservation: &Reservation,
) -> Judged {
    let ahead_ms = |store_ms| {
        (reservation.limit >> COUNTER_BITS).saturating_sub(store_ms + SKEW_MS + max_ahead_ms)
    };
    if witness.known((visit.mono_ms)()).is_some_and(|(_, store_ms)| ahead_ms(store_ms) == 0) {
        return Ok(Verdict::Write);
    }
    match witness.look(visit, &[])?.unix_ms {
        store_ms if ahead_ms(store_ms) == 0 => Ok(Verdict::Write),
        store_ms => refuse(too_far("stamps", ahead_ms(store_ms), store_ms)),
    }
}

/// A reach also lengthens the name's fence after a seam.
pub(super) fn reach(max_ahead_ms: u64, reservation: &Reservation) -> Judged {
    if reservation.limit <= max_ahead_ms {
        return Ok(Verdict::Write);
    }
    let error = err!(
        InvalidConfig,
        "this generator would reserve {} ms ahead, and the token's max_ahead_ms is {max_ahead_ms}; \
         raise that, or lower reserve_ahead_ms",
        reservation.limit
    );
    refuse(error.with(Figure::Max, max_ahead_ms))
}
