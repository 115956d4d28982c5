//! What backfills of IDs and of order numbers share: how they wait, and how they refuse a time.

use core::fmt;

use super::{
    call::{Call, Dated},
    issuer::{Progress, Turn},
};
use crate::{
    err,
    report::{Error, Figure, Result},
    values::Iso,
};

/// How far ahead of the clock a row's time may be, since another machine has dated it.
const LEAD_MS: i64 = 500;
/// 1973. Any date of this era falls below it in seconds, and above a thousand times it in microseconds.
pub(super) const FIRST_PLAUSIBLE_MS: i64 = 100_000_000_000;

/// The error for the time of a row. `reason` gives way if the time is not in milliseconds.
pub(super) fn out_of_range(dated: &Dated, row: usize, reason: fmt::Arguments<'_>) -> Error {
    let unix_ms = dated.times[row];
    let reason = match unix_ms {
        ..0 => format_args!("before 1970, which no layout or format holds"),
        0..FIRST_PLAUSIBLE_MS => format_args!("too early; give Unix milliseconds, not seconds"),
        _ if unix_ms >= FIRST_PLAUSIBLE_MS * 1000 => {
            format_args!("too late; give Unix milliseconds, not a finer unit")
        }
        _ => reason,
    };
    let error = err!(TimeOutOfRange, "the time {unix_ms} ({}) is {reason}", Iso(unix_ms));
    error.at(row).with(Figure::Found, unix_ms)
}

/// A sleep, if the latest time is still to come. Nothing is dated in the future, since what a store
/// has lost is taken to end soon after its seam.
pub(super) fn await_time(dated: &Dated, turn: &Turn<'_>) -> Result<Option<Progress>> {
    let wall_ms = turn.now.wall_ms;
    match dated.times[dated.latest].saturating_sub(wall_ms + LEAD_MS) {
        ..=0 => Ok(None),
        ms if ms as u64 <= turn.left_ms() => Ok(Some(Progress::Sleep(ms as u64))),
        _ => {
            let reason =
                format_args!("in the future: the clock reads {}; check its zone", Iso(wall_ms));
            Err(out_of_range(dated, dated.latest, reason))
        }
    }
}

/// Waits for a grant. A backfill may need thousands, so its timeout counts from `answered_ms`, when
/// the store last answered one of its requests.
pub(super) fn await_store(call: &mut Call, turn: &Turn<'_>, answered_ms: u64) -> Progress {
    let deadline_ms = turn.timer.deadline_ms.max(answered_ms + turn.timeout_ms);
    call.timer.iter_mut().for_each(|timer| timer.deadline_ms = deadline_ms);
    // This step still goes by the old deadline.
    match turn.left_ms() == 0 && deadline_ms > turn.now.mono_ms {
        true => Progress::Sleep(1),
        false => Progress::Dry,
    }
}
