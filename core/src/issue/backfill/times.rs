//! Which backfills a Snowflake refuses, before it asks its store for anything.

use alloc::{format, string::String};

use crate::{
    err,
    issue::{
        call::Dated,
        dated::{FIRST_PLAUSIBLE_MS, out_of_range},
        snowflake::{Settings, Worker},
    },
    report::{Figure, Mode, Result},
    values::{Civil, Iso, Layout},
};

pub(crate) fn check(settings: &Settings, mode: Mode, dated: &Dated) -> Result<()> {
    if mode != Mode::Store || settings.worker == Worker::Callback {
        return Err(err!(
            InvalidConfig,
            "a backfill needs a store, and no function as worker: only the store of the live \
             generators knows which worker numbers have an unused past"
        )
        .about(&if mode == Mode::Store { "worker" } else { "store" }));
    }
    let (layout, Some(&earliest_ms)) = (&settings.layout, dated.times.get(dated.earliest)) else {
        return Ok(());
    };
    let refuse = |row, reason| Err(out_of_range(dated, row, reason));
    if earliest_ms < layout.epoch_ms() {
        let reason = format_args!(
            "before the layout's epoch {}; the layout \"{}\" would do, under a new name and for all \
             IDs of the column",
            Iso(layout.epoch_ms()),
            earlier_layout(layout, earliest_ms)
        );
        return Err(
            out_of_range(dated, dated.earliest, reason).with(Figure::Min, layout.epoch_ms())
        );
    }
    if dated.times[dated.latest] >= layout.end_ms() {
        return refuse(dated.latest, format_args!("after the end of the layout"));
    }
    if layout.tick_at(earliest_ms) < settings.first_tick(settings.pool().start) {
        let reason = format_args!("so early that its ID would not exceed the option 'above'");
        return refuse(dated.earliest, reason);
    }
    Ok(())
}

/// A layout that begins with the year of `unix_ms`. It keeps the fields of `layout` if they last
/// for decades.
fn earlier_layout(layout: &Layout, unix_ms: i64) -> String {
    let new_year = Civil { year: Civil::from_ms(unix_ms).year, ..Civil::from_ms(0) }.to_ms();
    let epoch_ms = new_year.filter(|&epoch_ms| epoch_ms >= FIRST_PLAUSIBLE_MS).unwrap_or(0);
    let is_lasting = layout.end_ms() - layout.epoch_ms() >= 1 << 40;
    let text = format!("{}", if is_lasting { layout.clone() } else { Layout::default() });
    let (fields, rest) = text.split_once('=').unwrap_or_default();
    format!("{fields}={epoch_ms} {}", rest.split_once(' ').unwrap_or_default().1)
}
