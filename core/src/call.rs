//! One call of a user's, from its first `take` to its last, and the values that it has gathered.

use alloc::{string::String, vec::Vec};

use crate::{Config, Kind, Result, err, error::Given};

/// The largest batch.
pub const MAX_BATCH: u64 = 10_000_000;
/// The latest reading that a JavaScript number holds exactly.
pub(crate) const MAX_READING_MS: i64 = 1 << 53;

/// The time, as a driver reads it.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    /// Unix time, which may jump or stand still. Segments ignore it.
    pub wall_ms: i64,
    /// Time since any fixed moment. It never goes back, and it must advance while a driver sleeps.
    pub mono_ms: u64,
}

/// Checks what a host's clock returned, and drops any fraction. Fails with `callback_failed`.
pub fn check_reading(unix_ms: f64) -> Result<i64> {
    if (0.0..=MAX_READING_MS as f64).contains(&unix_ms) {
        return Ok(unix_ms as i64);
    }
    Err(err!(CallbackFailed, "the clock must return Unix milliseconds, from 0 to 2^53"))
}

/// The values `first`, `first + step` and so on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// The lowest value.
    pub first: u64,
    /// How many there are.
    pub count: u64,
    /// The distance between them.
    pub step: u64,
}

impl Run {
    /// The values in rising order. They fit a signed integer.
    #[inline]
    pub fn values(self) -> impl ExactSizeIterator<Item = i64> {
        (0..self.count as usize).map(move |index| (self.first + index as u64 * self.step) as i64)
    }
}

/// A request for values. Pass it to [`Generator::take`](crate::Generator::take) until that is
/// done, then read the results. Dropping it early only leaves a gap.
#[derive(Debug, Default)]
pub struct Call {
    count: u64,
    pub(crate) remaining: u64,
    pub(crate) warm: bool,
    pub(crate) fields: Vec<u64>,
    pub(crate) remote: Option<u64>,
    pub(crate) wants_text: bool,
    pub(crate) text: String,
    /// The latest run stands apart so that a call for one value allocates nothing.
    pub(crate) latest: Run,
    /// How many more values may follow the one asked for.
    pub(crate) followers: u64,
    earlier: Vec<Run>,
    pub(crate) life: u64,
    pub(crate) timer: Option<Timer>,
    pub(crate) waited: bool,
    pub(crate) is_trial: bool,
    /// The round in which its need was last counted.
    pub(crate) need_round: Option<u64>,
    /// How many reservations had failed when this call first ran dry.
    pub(crate) failures_before: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    pub started_ms: u64,
    pub deadline_ms: u64,
    /// The clock's latest reading, and when this call first saw it.
    pub reading: Now,
}

impl Call {
    /// One Snowflake ID, segment ID or HLC stamp.
    #[inline]
    pub fn one() -> Self {
        Self { count: 1, remaining: 1, ..Self::default() }
    }

    /// The same, or a stamp above `remote`, for one `take` alone. A wait or a failure is left for
    /// the call that follows it to count.
    pub fn trial(remote: Option<u64>) -> Self {
        Self { remote, is_trial: true, ..Self::one() }
    }

    /// One segment ID and up to `followers` more in the same run, for a binding to hand out.
    /// Those that it does not are a gap.
    pub fn run(followers: u64) -> Self {
        Self { followers, ..Self::one() }
    }

    /// A batch of Snowflake or segment IDs. Fails with `invalid_argument` past [`MAX_BATCH`].
    pub fn batch(count: i128) -> Result<Self> {
        match u64::try_from(count) {
            Ok(count @ ..=MAX_BATCH) => Ok(Self { count, remaining: count, ..Self::default() }),
            _ => Err(err!(InvalidArgument, "the count is {}; use 0 to {MAX_BATCH}", Given(count))),
        }
    }

    /// Order numbers. Fails with `invalid_argument` if `fields` do not fit the format.
    pub fn numbers(config: &Config, count: i128, fields: &[(&str, i128)]) -> Result<Self> {
        let format = config.format().ok_or_else(|| unsupported(config.kind()))?;
        Ok(Self { fields: format.field_values(fields)?, wants_text: true, ..Self::batch(count)? })
    }

    /// An HLC stamp, above `remote` if there is one, and also as [`Call::text`] if asked.
    pub fn stamp(remote: Option<u64>, wants_text: bool) -> Self {
        Self { remote, wants_text, ..Self::one() }
    }

    /// No value: connects and stocks up, so that the next call need not wait.
    pub fn warm() -> Self {
        Self { warm: true, ..Self::one() }
    }

    /// The result of a call for one ID or stamp.
    #[inline]
    pub fn value(&self) -> i64 {
        self.latest.first as i64
    }

    /// Whether the call has given IDs or a stamp, after which the core may lend.
    pub fn has_values(&self) -> bool {
        self.latest.count > 0
    }

    /// If the call is new and a loan could serve it: how many values, and the lowest that will do.
    #[inline]
    pub fn loan_terms(&self) -> Option<(u64, u64)> {
        let is_plain = self.timer.is_none() && !self.warm && !self.wants_text && self.count > 0;
        is_plain.then(|| (self.count, self.remote.map_or(0, |remote| remote.saturating_add(1))))
    }

    /// Ends the call with values from a loan.
    #[inline]
    pub fn serve(&mut self, run: Run) {
        (self.latest, self.remaining) = (run, 0);
    }

    /// How many values the call is for.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    /// The results of a batch, in the order of issue.
    pub fn runs(&self) -> impl Iterator<Item = Run> {
        self.earlier.iter().copied().chain([self.latest])
    }

    /// The results of a batch, written out.
    pub fn values(&self) -> Vec<i64> {
        let mut values = Vec::with_capacity(self.count());
        self.runs().for_each(|run| values.extend(run.values()));
        values
    }

    /// The text of a stamp, or all the order numbers end to end. They are of equal length.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// [`Call::text`], without a copy.
    pub fn into_text(self) -> String {
        self.text
    }

    /// The order numbers one by one.
    pub fn texts(&self) -> impl ExactSizeIterator<Item = &str> {
        let width = self.text.len() / self.count().max(1);
        (0..self.count()).map(move |index| &self.text[index * width..][..width])
    }

    pub(crate) fn push(&mut self, run: Run) {
        if self.latest.count > 0 {
            self.earlier.push(self.latest);
        }
        self.latest = run;
        self.remaining -= run.count;
    }

    /// Throws away what has been gathered.
    pub(crate) fn restart(&mut self) {
        self.remaining = self.count;
        self.latest = Run::default();
        self.earlier.clear();
        self.text.clear();
        self.failures_before = None;
    }

    pub(crate) fn suits(&self, kind: Kind) -> Result<()> {
        let suits = match kind {
            _ if self.warm => true,
            Kind::Snowflake | Kind::Segments => !self.wants_text && self.remote.is_none(),
            Kind::OrderNumbers => self.wants_text && self.remote.is_none(),
            Kind::Hlc => self.count == 1,
        };
        if suits { Ok(()) } else { Err(unsupported(kind)) }
    }
}

fn unsupported(kind: Kind) -> crate::Error {
    err!(InvalidArgument, "{kind} does not take this kind of call")
}
