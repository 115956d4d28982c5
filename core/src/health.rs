//! What a generator tells about itself.

use alloc::{string::String, vec::Vec};
use core::fmt;

use crate::Mode;

/// Whether a generator can issue, and what threatens that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Health {
    /// The worst of the reasons.
    pub status: Status,
    /// Why the status is not `ok`, a sentence each.
    pub reasons: Vec<String>,
    /// Who guarantees that values do not repeat.
    pub mode: Mode,
    /// The worker numbers held, in rising order.
    pub workers: Vec<u64>,
    /// How long the stock would last with the store down. `None` where no store is used, or
    /// nothing has been drawn lately to tell the rate.
    pub runway_ms: Option<u64>,
}

/// The summary of [`Health`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// Nothing is known to be wrong.
    Ok,
    /// Calls succeed, but someone should look.
    Degraded,
    /// A call would fail.
    Down,
}

impl Status {
    /// `ok`, `degraded` or `down`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Degraded => "degraded",
            Self::Down => "down",
        }
    }
}

impl Health {
    pub(crate) fn add(&mut self, status: Status, reason: fmt::Arguments<'_>) {
        self.status = self.status.max(status);
        self.reasons.push(alloc::fmt::format(reason));
    }

    pub(crate) fn down(&mut self, error: &crate::Error) {
        self.add(Status::Down, format_args!("{}: {error}", error.code()));
    }
}

macro_rules! stats {
    ($($(#[$doc:meta])* $name:ident,)+) => {
        /// Counters since the generator was made, or since the last fork.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Stats {
            $($(#[$doc])* pub $name: u64,)+
        }

        impl Stats {
            /// Each counter with its name.
            pub fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name),)+].into_iter()
            }
        }
    };
}

stats! {
    /// Values returned.
    issued,
    /// Calls that the generator refused.
    failures,
    /// Calls that had to wait, for the store or the clock.
    waits,
    /// Reservations that the store answered.
    reservations,
    /// The time that those took, added up.
    reservation_ms,
    /// Reservations that failed or timed out.
    reservation_failures,
    /// Times that a Snowflake saw its clock go back.
    clock_steps_back,
    /// Snowflake ticks that were begun ahead of the clock.
    carries,
    /// Values that could be issued with no further grant. This one also falls.
    stock,
}
