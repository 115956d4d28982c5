//! What the four generators have in common, as [`Generator`](crate::Generator) drives them.

use alloc::{boxed::Box, string::String, vec::Vec};
use core::ops::Range;

use crate::{
    Call, Config, Cursor, CursorId, Health, Now, Reservation, Result, Run, call::Timer,
    meter::Meter, refill::Flight, segments::Segments,
};

/// Opens the cursor of a worker number.
pub type OpenCursor<'a> = &'a mut dyn FnMut(CursorId) -> Result<Box<dyn Cursor>>;

/// The rules of one kind of value. Deadlines, retries and tickets are not its concern.
pub(crate) trait Issuer: Send {
    /// Adds to `call` what can be issued now.
    fn take(&mut self, call: &mut Call, turn: &mut Turn<'_>) -> Result<Progress>;

    /// The next reservation that is due and not among `flights`.
    fn ask(&mut self, name: &str, flights: &[Flight], mono_ms: u64) -> Option<Ask>;

    /// Takes in the answer to an [`Ask`].
    fn answer(&mut self, answer: Answer<'_>, meter: &mut Meter);

    /// The keys of the fences that concern it.
    fn fence_keys(&self, _name: &str) -> Vec<String> {
        Vec::new()
    }

    /// Takes in the marks of those keys. Fails if they leave it nowhere safe to go on from.
    fn fence(&mut self, _marks: &[u64]) -> Result<()> {
        Ok(())
    }

    /// Whether `value`, and all below it, of the key that `tag` is for lie behind a fence.
    fn is_fenced(&self, _tag: &[u64], _value: u64) -> bool {
        false
    }

    /// Itself, if it is a segment generator with a fallback file.
    fn with_fallback(&mut self) -> Option<&mut Segments> {
        None
    }

    /// The values that the next calls would get if the clock read the same. Changes nothing.
    fn lend(&self) -> Option<Run> {
        None
    }

    /// Counts the first `used` values of the loan as issued.
    fn settle(&mut self, _used: u64) {}

    /// Takes the worker number, after [`Progress::NeedWorker`].
    fn bind(&mut self, _worker: Option<i128>, _open: OpenCursor<'_>) -> Result<()> {
        Ok(())
    }

    /// Forgets every grant.
    fn forget(&mut self);

    /// Takes a name that no other copy of this process has, if its values bear one.
    fn rename(&mut self, _random: u64) {}

    /// Adds its own reasons, worker numbers and runway.
    fn report(&self, now: Now, health: &mut Health);

    /// How many values could be issued with no further grant.
    fn stock(&self) -> u64;
}

/// What an issuer sees of one `take`.
pub(crate) struct Turn<'a> {
    pub now: Now,
    pub timer: Timer,
    pub config: &'a Config,
    pub meter: &'a mut Meter,
    /// Set by an issuer that has to start over, as `drop_reserved` makes it.
    pub drop_reserved: bool,
}

impl Turn<'_> {
    pub fn left_ms(&self) -> u64 {
        self.timer.deadline_ms.saturating_sub(self.now.mono_ms)
    }
}

pub(crate) enum Progress {
    Done,
    /// Waits for a grant.
    Dry,
    /// Waits this many milliseconds for the clock.
    Sleep(u64),
    NeedWorker,
}

pub(crate) struct Ask {
    pub reservation: Reservation,
    /// The key's mark is at least this.
    pub known: u64,
    /// The issuer's own note of what the reservation is for.
    pub tag: Vec<u64>,
}

pub(crate) struct Answer<'a> {
    pub tag: &'a [u64],
    pub grant: Option<Range<u64>>,
    /// The key's mark after the reservation.
    pub mark: u64,
    pub latency_ms: u64,
    pub mono_ms: u64,
}

/// What dry callers still need, added up. They state it anew in each round, so the need of a caller
/// that has given up soon lapses.
#[derive(Clone, Copy, Default)]
pub(crate) struct Need {
    count: u64,
    /// Whether any of it is for more than one value.
    pub has_batch: bool,
    round: u64,
    until_ms: u64,
}

impl Need {
    /// Several times the longest sleep.
    const ROUND_MS: u64 = 250;

    pub fn state(&mut self, call: &mut Call, turn: &Turn<'_>) -> Progress {
        // A call that fails also ends the round, or quick failures would pile up.
        let round = turn.now.mono_ms / Self::ROUND_MS + turn.meter.stats.failures;
        let others = if self.round == round { self.count } else { 0 };
        let own = if call.need_round.replace(round) == Some(round) { 0 } else { call.remaining };
        let count = (others + own).max(call.remaining);
        let has_batch = call.remaining > 1 || (others > 0 && self.has_batch);
        *self = Self { count, has_batch, round, until_ms: turn.now.mono_ms + Self::ROUND_MS };
        Progress::Dry
    }

    pub fn meet(&mut self, granted: u64) {
        self.count = self.count.saturating_sub(granted);
    }

    pub fn count(self, mono_ms: u64) -> u64 {
        if mono_ms < self.until_ms { self.count } else { 0 }
    }
}
