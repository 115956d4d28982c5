//! The table of options. Each language's builders and types, and `docs/options.md`, are generated
//! from it by `make generate`.
//!
//! To add an option, declare it here, read it in `settings.rs`, and use it in its issuer.

use core::ops::RangeInclusive;

use super::kind::Kind::{self, Hlc, OrderNumbers, Segments, Snowflake};
use crate::{
    issue::{MAX_BATCH, hlc},
    values::{COUNTER_BITS, DAY_MS, MAX_MARK},
};

/// What sort of value an option takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A whole number.
    Whole,
    /// A duration in whole milliseconds.
    Millis,
    /// An ID, as a whole number or in decimal.
    Id,
    /// An HLC stamp, as a whole number or as text.
    Stamp,
    /// True or false. The default is false.
    Switch,
    /// Text.
    Text,
    /// The path of a file.
    Path,
    /// A layout, its text, or the name of a preset.
    Layout,
    /// An order format or its template.
    Format,
    /// The name or offset of a time zone.
    Zone,
    /// A path, a URL or an object of the host's.
    Store,
    /// A number, a range of numbers or a callback.
    Worker,
    /// A callback that returns Unix milliseconds.
    Clock,
    /// A whole number for each of several names. Each is set as the option `fields.NAME`.
    Fields,
}

/// One option.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declared {
    /// Its name in snake_case.
    pub name: &'static str,
    /// What it takes.
    pub form: Form,
    /// The numbers that it takes, if it is a number.
    pub range: RangeInclusive<u64>,
    /// The default, if it is a number that depends on no other option.
    pub default: Option<u64>,
}

macro_rules! options {
    (@or $otherwise:expr) => { $otherwise };
    (@or $otherwise:expr, $given:expr) => { $given };
    ($(
        $(#[doc = $doc:literal])+
        $constant:ident = $name:literal for $kinds:expr, $form:ident
        $(, range $range:expr)? $(, default $default:literal)?;
    )+) => {
        $(pub(super) const $constant: &Declared = &Declared {
            name: $name,
            form: Form::$form,
            range: options!(@or 0..=u64::MAX $(, $range)?),
            default: options!(@or None $(, Some($default))?),
        };)+

        /// Every option, with the kinds that take it and what it means.
        pub const ALL: &[(&Declared, &[Kind], &str)] =
            &[$(($constant, &$kinds, concat!($($doc),+).trim_ascii()),)+];
    };
}

options! {
    /// Where reservations are kept: the path of a SQLite file, a server's URL, `memory:`, or a
    /// store of your own.
    STORE = "store" for Kind::ALL, Store;
    /// Keeps this generator apart from others on the store. Give each ID column a name of its own.
    /// The default is `default`.
    NAME = "name" for Kind::ALL, Text;

    /// The worker number, a half-open range of numbers to claim from the store, or a function that
    /// returns the number. It counts across all of the layout's worker fields. With no store, you
    /// vouch that no other machine has the number.
    WORKER = "worker" for [Snowflake], Worker;
    /// Vouches that no other process has the worker number.
    EXCLUSIVE = "exclusive" for [Snowflake], Switch;
    /// Which bits of an ID hold what. It is fixed for a name on its first use. The default is the
    /// preset `default`.
    LAYOUT = "layout" for [Snowflake], Layout;
    /// The values of the layout's constant fields.
    FIELDS = "fields" for [Snowflake], Fields;
    /// How many worker numbers to hold at once, for that many times the sustained rate. More than
    /// one needs a store.
    LANES = "lanes" for [Snowflake], Whole, range 1..=256, default 1;
    /// Refuses to issue at or below this ID.
    ABOVE = "above" for [Snowflake], Id;
    /// How far ahead of the clock IDs may be dated when ticks fill up, before calls wait. The
    /// default is one second, or none with `exclusive`.
    MAX_LEAD_MS = "max_lead_ms" for [Snowflake], Millis, range 0..=DAY_MS;
    /// If the clock goes back by this much or less, IDs go on from its highest reading.
    HOLD_MS = "hold_ms" for [Snowflake], Millis, range 0..=DAY_MS, default 1000;
    /// If the clock goes back further than the hold and by this much at most, a call waits until
    /// the clock has caught up.
    WAIT_MS = "wait_ms" for [Snowflake], Millis, range 0..=DAY_MS, default 0;
    /// If the clock goes back further than the wait and by this much at most, the generator claims
    /// another worker number, and its next IDs are lower than its last. It needs a store.
    SPARE_MS = "spare_ms" for [Snowflake], Millis, range 0..=1 << 47, default 0;
    /// How far ahead a generator in use reserves. It rides out a store outage of two thirds of this.
    /// The default is a minute, or two seconds if there are fewer than 256 worker numbers to claim.
    /// With 0, it lets its number go between calls.
    TICKS_AHEAD_MS = "reserve_ahead_ms" for [Snowflake], Millis, range 0..=DAY_MS;
    /// What `tickmint inspect --store` shows as the holder of this generator's worker numbers: up to
    /// 64 of `A-Z a-z 0-9 . _ - @`. The default is the program and the host, as in `shop.py@web-1`.
    LABEL = "label" for [Snowflake], Text;

    /// The lowest ID. Raising it later skips ahead.
    START = "start" for [Segments], Id, range 0..=MAX_MARK - 1, default 1;
    /// IDs stay below this. Give 2^31 for a 32-bit column. The default is 2^63-1.
    END = "end" for [Segments], Id, range 1..=MAX_MARK;
    /// The smallest block of IDs to reserve.
    STEP = "step" for [Segments], Whole, range 1..=100 * MAX_BATCH, default 1000;
    /// The longest store outage that a busy generator stocks up for.
    IDS_AHEAD_MS = "reserve_ahead_ms" for [Segments], Millis, range 0..=DAY_MS, default 600_000;
    /// A local SQLite file that keeps a range of IDs for use during an outage. The range is
    /// discarded if the file is found to be a copy.
    FALLBACK = "fallback" for [Segments], Path;
    /// How many IDs the fallback file keeps.
    FALLBACK_SIZE = "fallback_size" for [Segments], Whole, range 1..=MAX_MARK, default 100_000;

    /// What the numbers look like. The default template is
    /// `{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}`.
    FORMAT = "format" for [OrderNumbers], Format;
    /// The zone of the printed date, such as `Asia/Shanghai` or `+08:00`. The default is UTC.
    ZONE = "zone" for [OrderNumbers], Zone;
    /// 64 hexadecimal digits that shuffle the serials, to hide how many there are.
    SCRAMBLE_KEY = "scramble_key" for [OrderNumbers], Text;

    /// The name in the text form of stamps, and in the store key. Give each clock its own. The
    /// default is a random one.
    NODE = "node" for [Hlc], Text;
    /// A stamp to go on from.
    LAST = "last" for [Hlc], Stamp, range 0..=hlc::END;
    /// How far ahead of the clock a remote stamp may be. One that is further ahead fails with
    /// `drift_exceeded`, and changes nothing.
    MAX_DRIFT_MS = "max_drift_ms" for [Hlc], Millis, range 0..=hlc::END >> COUNTER_BITS, default 60_000;
    /// How far ahead a clock in use reserves. It rides out a store outage of three quarters of this.
    /// With a given `node`, its stamps may be this far ahead after a restart. It is at most three
    /// quarters of `max_drift_ms`. The default is that or 45 seconds, whichever is less, and 0 for a
    /// store on the same device.
    STAMPS_AHEAD_MS = "reserve_ahead_ms" for [Hlc], Millis, range 0..=DAY_MS;

    /// Vouches that all generators of the store run on this machine. A file store needs it on a
    /// platform that replicates containers, such as Kubernetes. So does a browser's store, for a
    /// Snowflake with no `worker`.
    ONE_MACHINE = "one_machine" for Kind::ALL, Switch;
    /// The longest that one call may wait.
    TIMEOUT_MS = "timeout_ms" for Kind::ALL, Millis, range 1..=DAY_MS, default 5000;
    /// A function that returns Unix milliseconds, in place of the system's clock. It is called on
    /// every call.
    CLOCK = "clock" for [Snowflake, OrderNumbers, Hlc], Clock;
}
