//! The store keys. `docs/formats.md` describes them.

use alloc::{format, string::String};

use crate::{Layout, OrderFormat, Reservation, scramble::SerialScrambler, store::fingerprint};

/// The version of the keys and of what their marks count. It is part of every fingerprint.
const FORMAT: u32 = 1;

/// Odd while the store is known to have lost writes. It also grows whenever a fence is raised, so
/// a generator that finds it unchanged after a grant knows the fences that apply to that grant.
pub const ALARM: &str = "alarm/store";
/// Ticks and stamps up to this Unix time may have been granted by writes that were lost.
pub const TIME_FENCE: &str = "fence/time";
/// The same for order numbers, in the period of this Unix time and the one after.
pub const ORDER_FENCE: &str = "fence/order";

/// No segment ID of this name is issued below the mark.
pub fn segment_fence(name: &str) -> String {
    format!("fence/segment/{name}")
}

/// Periods of this name and printed length that start before the mark, a local time, are pruned.
pub fn pruned(name: &str, length: usize) -> String {
    format!("pruned/{name}/{length}")
}

/// The mark of a name's segments: one of Tickmint's own, or a row of a shared table.
pub fn segment(name: &str, shared: bool) -> String {
    format!("{}/{name}", if shared { "row" } else { "segment" })
}

/// What stands before the worker number in the keys of ticks.
pub fn snowflake_prefix(name: &str) -> String {
    format!("snowflake/{name}/")
}

/// What stands before the stem in the keys of serials.
pub fn order_prefix(name: &str, length: usize) -> String {
    format!("order/{name}/{length}/")
}

/// Writes the fingerprint of `settings` if the key has none, and reads it otherwise.
pub fn settings(name: &str, kind: &str, settings: &str) -> Reservation {
    let count = fingerprint(format_args!("{FORMAT} {settings}"));
    Reservation { key: format!("settings/{name}/{kind}"), floor: 0, count, limit: count }
}

/// [`settings`] for a Snowflake.
pub fn snowflake_settings(name: &str, layout: &Layout) -> Reservation {
    settings(name, "snowflake", &format!("{layout}"))
}

/// [`settings`] for order numbers, which have them for each printed length.
pub(crate) fn order_settings(
    name: &str,
    format: &OrderFormat,
    scrambler: Option<&SerialScrambler>,
) -> Reservation {
    let mut text = String::from(format.template());
    for value in scrambler.iter().flat_map(|scrambler| scrambler.check_values()) {
        text += &format!(" {value}");
    }
    settings(name, &format!("order/{}", format.printed_len()), &text)
}

/// Raises the alarm, if its mark is no higher than `even`.
pub fn raise_alarm(even: u64) -> Reservation {
    Reservation { key: ALARM.into(), floor: even, count: 1, limit: even + 1 }
}
