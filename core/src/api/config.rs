//! Checked options: all that is needed to start a generator, and to start it again after a fork.

use alloc::{string::String, sync::Arc};
use core::fmt;

use super::{
    declared::{CLOCK, FALLBACK, NAME, ONE_MACHINE, STORE, TIMEOUT_MS},
    kind::Kind,
    location::{self, StoreLocation},
    options::{Options, Value, wrong_type},
    platform::Platform,
    settings::{Settings, conflict},
};
use crate::{
    err,
    issue::{CursorId, snowflake::Worker},
    report::{Mode, Name, Result},
    reserve::{Reservation, keys},
    values::{Layout, OrderFormat, fingerprint},
};

/// The checked options of one generator. It displays as a one-line summary with no secrets.
#[derive(Clone)]
pub struct Config {
    /// What keeps this generator apart from others on the store.
    pub name: String,
    /// Who guarantees that values do not repeat.
    pub mode: Mode,
    /// Where marks are kept.
    pub store: Option<StoreLocation>,
    /// The longest that one call may wait.
    pub timeout_ms: u64,
    /// Whether the clock is the host's, and so has to be read on every call.
    pub host_clock: bool,
    /// Whether the user vouches that a store which reaches one machine has all the generators.
    pub one_machine: bool,
    pub(super) settings: Settings,
    pub(super) platform: Arc<dyn Platform>,
}

impl Config {
    /// Checks options, fills in defaults, and reads the environment where the options leave it to.
    ///
    /// Fails with `invalid_config`, or `invalid_argument` for text past its length limit.
    pub fn new(kind: Kind, mut options: Options, platform: Arc<dyn Platform>) -> Result<Self> {
        options.read_env(kind, &*platform)?;
        let name = options.name(NAME)?.unwrap_or_else(|| "default".into());
        let timeout_ms = options.number(TIMEOUT_MS)?;
        let host_clock = kind != Kind::Segments && options.callback(CLOCK)?;
        let (one_machine, store) = (options.switch(ONE_MACHINE)?, options.remove(STORE.name));
        let is_on_device = matches!(store, Some(Value::DeviceStore));
        let may_meet_other_devices = is_on_device && !one_machine;
        let store = match store {
            None => None,
            Some(Value::Host | Value::DeviceStore) => Some(StoreLocation::Host),
            Some(Value::Text(text)) if location::trim(&text) == location::MEMORY => {
                Some(StoreLocation::Memory)
            }
            Some(Value::Text(text)) => Some(platform.locate(&text)?),
            Some(_) => {
                return Err(wrong_type(STORE.name, "a path, a URL or an object with reserve"));
            }
        };
        let is_remote =
            matches!(store, Some(StoreLocation::Url(_) | StoreLocation::Host)) && !is_on_device;
        let (settings, mode) =
            Settings::new(kind, options, store.is_some(), is_remote, &*platform)?;
        match (&settings, &store) {
            (Settings::Snowflake(own), _)
                if may_meet_other_devices && own.worker == Worker::Any =>
            {
                Err(err!(
                    StoreUnsafe,
                    "this store reaches one browser profile, so every device would claim the same \
                     worker numbers. Give each device its own worker, or use a store on a server; \
                     if IDs never leave this device, set {}; for tests, use \"memory:\"",
                    Name(ONE_MACHINE.name)
                ))
            }
            (Settings::Segments(own), Some(StoreLocation::Host | StoreLocation::Memory))
                if own.fallback.is_some() =>
            {
                Err(conflict(FALLBACK, "needs a store that is a URL or a path"))
            }
            _ => Ok(Self {
                name,
                mode,
                store,
                timeout_ms,
                host_clock,
                one_machine,
                settings,
                platform,
            }),
        }
    }

    /// Whether there is a store that a copy of this process would share with it.
    pub fn has_outside_store(&self) -> bool {
        !matches!(self.store, None | Some(StoreLocation::Memory))
    }

    /// The path of a segment generator's fallback file.
    pub fn fallback(&self) -> Option<&str> {
        let Settings::Segments(segments) = &self.settings else { return None };
        Some(&segments.fallback.as_ref()?.path)
    }

    /// Tells segments what the driver has read from the store's location: text that is the same
    /// for the same store, and a description of the table whose rows they share, if any.
    pub fn describe_store(&mut self, identity: &str, segment_table: Option<&str>) {
        if let Settings::Segments(segments) = &mut self.settings {
            segments.table = segment_table.map(Into::into);
            let store = fingerprint(format_args!("{identity} {}", segment_table.unwrap_or("")));
            segments.fallback.iter_mut().for_each(|fallback| fallback.store = store);
        }
    }

    /// Which generator this is for.
    #[inline]
    pub fn kind(&self) -> Kind {
        match self.settings {
            Settings::Snowflake(_) => Kind::Snowflake,
            Settings::Segments(_) => Kind::Segments,
            Settings::Orders(_) => Kind::OrderNumbers,
            Settings::Hlc(_) => Kind::Hlc,
        }
    }

    /// A Snowflake's layout.
    pub fn layout(&self) -> Option<&Layout> {
        match &self.settings {
            Settings::Snowflake(snowflake) => Some(&snowflake.layout),
            _ => None,
        }
    }

    /// An order number generator's format.
    #[inline]
    pub fn format(&self) -> Option<&OrderFormat> {
        match &self.settings {
            Settings::Orders(orders) => Some(&orders.format),
            _ => None,
        }
    }

    /// The reservation by which order numbers write or check the fingerprint of their settings.
    pub fn order_settings(&self) -> Option<Reservation> {
        let Settings::Orders(orders) = &self.settings else { return None };
        Some(keys::order_settings(&self.name, &orders.format, orders.scrambler.as_ref()))
    }

    /// The worker numbers that a Snowflake may have.
    pub fn pool(&self) -> Option<core::ops::Range<u64>> {
        let Settings::Snowflake(snowflake) = &self.settings else { return None };
        Some(snowflake.pool())
    }

    /// A Snowflake's worker number, if it was given as one number.
    pub fn fixed_worker(&self) -> Option<CursorId> {
        let Settings::Snowflake(snowflake) = &self.settings else { return None };
        Some(CursorId { worker: snowflake.fixed_worker()?, shape: snowflake.layout.shape() })
    }
}

impl fmt::Display for Config {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(name='{}', mode='{}'", self.kind(), self.name, self.mode.as_str())?;
        if let Some(CursorId { worker, .. }) = self.fixed_worker() {
            write!(f, ", worker={worker}")?;
        }
        match &self.store {
            Some(StoreLocation::Memory) => f.write_str(", store='memory:'")?,
            Some(StoreLocation::File(path)) => write!(f, ", store='{path}'")?,
            _ => {}
        }
        f.write_str(")")
    }
}
