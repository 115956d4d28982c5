//! Reading the options of each kind of generator, and checking them against each other.

use alloc::{format, string::String};

use super::{
    declared::*,
    kind::Kind,
    options::{Options, Value, wrong_type},
    platform::Platform,
};
use crate::{
    err,
    issue::{
        hlc, orders,
        segments::{self, fallback},
        snowflake::{self, SMALL_POOL, Worker},
    },
    report::{Error, Mode, Name, Result},
    values::{Layout, MAX_MARK, MAX_NAME, OrderFormat, SerialScrambler, find_zone, in_range},
};

#[derive(Clone)]
pub(super) enum Settings {
    Snowflake(snowflake::Settings),
    Segments(segments::Settings),
    Orders(orders::Settings),
    Hlc(hlc::Settings),
}

impl Settings {
    /// Reads all the options that are left, and works out who guarantees that nothing repeats.
    /// `is_remote` is whether the store may be on another machine.
    pub fn new(
        kind: Kind,
        mut options: Options,
        stored: bool,
        is_remote: bool,
        platform: &dyn Platform,
    ) -> Result<(Self, Mode)> {
        assert!(kind.is_linked());
        let exclusive = kind == Kind::Snowflake && options.switch(EXCLUSIVE)?;
        let settings = match kind {
            Kind::Snowflake => {
                Self::Snowflake(snowflake(&mut options, stored, exclusive, platform)?)
            }
            Kind::Segments => Self::Segments(segments(&mut options)?),
            Kind::OrderNumbers => Self::Orders(orders(&mut options, platform)?),
            Kind::Hlc => Self::Hlc(hlc(&mut options, is_remote)?),
        };
        options.finish(kind)?;
        let mode = match &settings {
            _ if stored => Mode::Store,
            Self::Snowflake(snowflake) => mode_without_store(snowflake, exclusive)?,
            Self::Hlc(_) => Mode::Local,
            _ => {
                let remedy = "give your database's URL as store or in TICKMINT_STORE, or \
                              store=\"ids.db\" if there is only one machine";
                return Err(
                    err!(InvalidConfig, "{kind} needs a store: {remedy}").about(&STORE.name)
                );
            }
        };
        Ok((settings, mode))
    }
}

/// The error for an option that does not go with the others.
pub(super) fn conflict(option: &Declared, reason: &str) -> Error {
    let name = Name(option.name);
    err!(InvalidConfig, "{name} {reason}").about(&name)
}

fn snowflake(
    options: &mut Options,
    stored: bool,
    exclusive: bool,
    platform: &dyn Platform,
) -> Result<snowflake::Settings> {
    let layout: Layout = options.text(LAYOUT)?.as_deref().unwrap_or("default").parse()?;
    let (worker, pool_size) = worker(options, layout.workers())?;
    let lanes = options.number(LANES)?;
    let (lead_ms, ahead_ms) =
        (if exclusive { 0 } else { 1000 }, if pool_size < SMALL_POOL { 2000 } else { 60_000 });
    let settings = snowflake::Settings {
        constants: constants(options, &layout)?,
        above: options.optional(ABOVE)?,
        max_lead_ms: options.optional(MAX_LEAD_MS)?.unwrap_or(lead_ms) as i64,
        hold_ms: options.number(HOLD_MS)? as i64,
        wait_ms: options.number(WAIT_MS)? as i64,
        spare_ms: options.number(SPARE_MS)? as i64,
        reserve_ahead_ms: options.optional(TICKS_AHEAD_MS)?.unwrap_or(ahead_ms),
        label: label(options, platform)?,
        lanes: lanes as usize,
        layout,
        worker,
    };
    let between = settings.layout.sequence.shift..settings.layout.time.shift;
    let (option, reason) = if exclusive && stored {
        (EXCLUSIVE, "cannot be used with a store; leave one of the two out")
    } else if !stored && (lanes > 1 || settings.spare_ms > 0) {
        (if lanes > 1 { LANES } else { SPARE_MS }, "needs a store to claim numbers from")
    } else if lanes > pool_size {
        (LANES, "is more than the worker numbers allowed; widen worker or lower lanes")
    } else if lanes > 1 && settings.layout.worker_bits().any(|bits| !between.contains(&bits.shift))
    {
        (LANES, "needs a layout whose worker fields stand between time and sequence")
    } else {
        return Ok(settings);
    };
    Err(conflict(option, reason))
}

/// The label that was given, or else as much of the platform's as may stand in a store key.
fn label(options: &mut Options, platform: &dyn Platform) -> Result<String> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '@');
    match options.text(LABEL)? {
        Some(text) if (1..=MAX_NAME).contains(&text.len()) && text.chars().all(is_plain) => {
            Ok(text)
        }
        Some(_) => Err(conflict(LABEL, "must be 1 to 64 characters of A-Z a-z 0-9 . _ - @")),
        None => {
            let text = platform.label().unwrap_or_else(|| "unnamed".into());
            // The end of a host's name is what tells the pods of one deployment apart.
            let kept = text.chars().skip(text.chars().count().saturating_sub(MAX_NAME));
            Ok(kept.map(|c| if is_plain(c) { c } else { '_' }).collect())
        }
    }
}

/// Which worker numbers may be used, and how many those are.
fn worker(options: &mut Options, workers: u64) -> Result<(Worker, u64)> {
    let pool = match options.remove(WORKER.name) {
        None => return Ok((Worker::Any, workers)),
        Some(Value::Host) => return Ok((Worker::Callback, 1)),
        Some(Value::Int(number)) => {
            in_range(WORKER.name, number, 0..=workers - 1).map(|n| n..n + 1)?
        }
        Some(Value::Range(start, end)) => {
            let start = in_range("worker.start", start, 0..=workers - 1)?;
            start..in_range("worker.end", end, start + 1..=workers)?
        }
        Some(_) => return Err(wrong_type(WORKER.name, "a number, a range or a function")),
    };
    Ok((Worker::Among(pool.clone()), pool.end - pool.start))
}

/// The layout's constant fields, each in its place in an ID.
fn constants(options: &mut Options, layout: &Layout) -> Result<u64> {
    let mut constants = 0;
    for field in layout.named.iter().filter(|field| !field.is_worker) {
        let (name, option) = (&field.name, format!("{}.{}", FIELDS.name, field.name));
        let value = match options.remove(&option) {
            Some(Value::Int(value)) => in_range(&option, value, 0..=field.bits.size() - 1)?,
            Some(_) => return Err(wrong_type(&option, "a whole number")),
            None => {
                let message = format_args!("the layout has a constant field {name}");
                return Err(
                    err!(InvalidConfig, "{message}; give its value in fields").about(&option)
                );
            }
        };
        constants |= value << field.bits.shift;
    }
    Ok(constants)
}

fn mode_without_store(settings: &snowflake::Settings, exclusive: bool) -> Result<Mode> {
    match (&settings.worker, settings.fixed_worker()) {
        (Worker::Any, _) => Err(err!(
            InvalidConfig,
            "a Snowflake has no default worker number, since a guessed one repeats IDs. Give \
             one of: your database's URL as store (or store=\"ids.db\" on one machine), to have \
             numbers claimed for you; worker=7, if no other machine or container has that \
             number; worker=7 with exclusive, if no other process has it. TICKMINT_STORE and \
             TICKMINT_WORKER work too"
        )
        .about(&WORKER.name)),
        (Worker::Among(_), None) => {
            Err(conflict(WORKER, "is a range, which needs a store to claim from"))
        }
        _ if exclusive => Ok(Mode::Exclusive),
        _ => Ok(Mode::Worker),
    }
}

fn segments(options: &mut Options) -> Result<segments::Settings> {
    let (start, end) = (options.number(START)?, options.optional(END)?.unwrap_or(MAX_MARK));
    let fallback = match options.text(FALLBACK)? {
        Some(path) => {
            Some(fallback::Settings { path, size: options.number(FALLBACK_SIZE)?, store: 0 })
        }
        None if options.has(FALLBACK_SIZE) => {
            return Err(conflict(FALLBACK_SIZE, "needs fallback"));
        }
        None => None,
    };
    Ok(segments::Settings {
        ids: start..in_range(END.name, end.into(), start + 1..=MAX_MARK)?,
        step: options.number(STEP)?,
        reserve_ahead_ms: options.number(IDS_AHEAD_MS)?,
        table: None,
        fallback,
    })
}

fn orders(options: &mut Options, platform: &dyn Platform) -> Result<orders::Settings> {
    let format = options.text(FORMAT)?.map(|template| OrderFormat::new(&template));
    let format = format.transpose()?.unwrap_or_default();
    let zone_name = options.text(ZONE)?.unwrap_or_else(|| "UTC".into());
    let zone = find_zone(&zone_name, &|name| platform.zone(name))?;
    let key = options.text(SCRAMBLE_KEY)?;
    let scrambler = key.map(|key| SerialScrambler::new(&key, format.serial_len())).transpose()?;
    Ok(orders::Settings { format, scrambler, zone, zone_name })
}

fn hlc(options: &mut Options, is_remote: bool) -> Result<hlc::Settings> {
    let max_drift_ms = options.number(MAX_DRIFT_MS)?;
    // A restarted clock goes on from the end of its grant, and peers must still take its stamps.
    let most_ms = max_drift_ms / 4 * 3;
    let default_ms = if is_remote { most_ms.min(hlc::USUAL_AHEAD_MS) } else { 0 };
    let reserve_ahead_ms = options.optional(STAMPS_AHEAD_MS)?.unwrap_or(default_ms);
    if reserve_ahead_ms > most_ms {
        let reason = "is over three quarters of the drift that is allowed, so other nodes could \
                      refuse this clock's stamps after a restart";
        return Err(conflict(STAMPS_AHEAD_MS, reason));
    }
    let (node, last) = (options.name(NODE)?, options.optional(LAST)?);
    Ok(hlc::Settings { node, last, max_drift_ms, reserve_ahead_ms })
}
