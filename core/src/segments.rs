//! Segment IDs: counted up from blocks that the store grants.
//!
//! IDs from one generator rise, and no clock can harm them. Generators interleave by blocks, and
//! what one has in stock when it stops is a gap.

use alloc::{format, vec::Vec};
use core::ops::Range;

use crate::{
    Call, Error, Health, MAX_BATCH, MAX_MARK, Now, Options, Reservation, Result, Run, Status, err,
    issuer::{Answer, Ask, Issuer, Progress, Turn},
    options::DAY_MS,
    refill::Flight,
    stock::Stock,
};

/// The recent rate looks back one to two of these.
const RATE_WINDOW_MS: u64 = 60_000;

#[derive(Clone)]
pub(crate) struct Settings {
    ids: Range<u64>,
    step: u64,
    reserve_ahead_ms: u64,
}

impl Settings {
    pub fn new(options: &mut Options) -> Result<Self> {
        let start = options.int("start", 0..=MAX_MARK - 1)?.unwrap_or(1);
        Ok(Self {
            ids: start..options.int("end", start + 1..=MAX_MARK)?.unwrap_or(MAX_MARK),
            step: options.int("step", 1..=100 * MAX_BATCH)?.unwrap_or(1000),
            reserve_ahead_ms: options.int("reserve_ahead_ms", 0..=DAY_MS)?.unwrap_or(600_000),
        })
    }
}

pub(crate) struct Segments {
    settings: Settings,
    stock: Stock,
    /// The two latest samples of the monotonic time and of how many IDs had been issued by then.
    samples: Option<[(u64, u64); 2]>,
}

impl Segments {
    pub fn new(settings: Settings) -> Self {
        Self { settings, stock: Stock::default(), samples: None }
    }

    /// IDs a second. A moment counts as a second, so that a few quick calls are no flood.
    fn rate(&self, mono_ms: u64) -> f64 {
        let since = |&(then_ms, issued): &(u64, u64)| {
            (self.stock.issued - issued) as f64 * 1e3
                / mono_ms.saturating_sub(then_ms).max(1000) as f64
        };
        self.samples.iter().flatten().map(since).fold(0.0, f64::max)
    }

    fn left(&self) -> u64 {
        self.stock.left_in(&self.settings.ids)
    }

    fn exhausted(&self) -> Error {
        let (left, end) = (self.left() + self.stock.len, self.settings.ids.end);
        err!(Exhausted, "only {left} IDs are left below {end}; widen the column and raise end")
    }
}

impl Issuer for Segments {
    fn take(&mut self, call: &mut Call, turn: &mut Turn<'_>) -> Result<Progress> {
        let sample = (turn.now.mono_ms, self.stock.issued);
        let samples = self.samples.get_or_insert([sample; 2]);
        if sample.0 >= samples[1].0 + RATE_WINDOW_MS {
            *samples = [samples[1], sample];
        }
        if call.remaining > self.stock.len + self.left() {
            return Err(self.exhausted());
        }
        if call.warm && self.stock.len > 0 {
            return Ok(Progress::Done);
        }
        while call.remaining > 0 {
            let Some(ids) = self.stock.draw(call.remaining) else {
                return Ok(self.stock.need.state(call.remaining, turn.now.mono_ms));
            };
            call.push(Run { first: ids.start, count: ids.end - ids.start, step: 1 });
        }
        Ok(Progress::Done)
    }

    fn ask(&mut self, name: &str, flights: &[Flight], mono_ms: u64) -> Option<Ask> {
        let Settings { ref ids, step, reserve_ahead_ms } = self.settings;
        let Stock { len, issued, known, need, .. } = self.stock;
        let need = need.count(mono_ms);
        // Aiming at no more than was issued lets the total at most double with each block.
        let covering = (self.rate(mono_ms) * reserve_ahead_ms as f64 / 1e3) as u64;
        let aim = covering.min(issued).max(step);
        if !flights.is_empty() || (need == 0 && (len * 2 >= aim || issued == 0)) {
            return None;
        }
        let for_batch = if need > 1 { need } else { 0 };
        let count = (aim.saturating_sub(len).max(step) + for_batch).min(self.left());
        let key = format!("segment/{name}");
        let reservation = Reservation { key, floor: ids.start, count, limit: ids.end };
        (count > 0).then_some(Ask { reservation, known, tag: Vec::new() })
    }

    fn answer(&mut self, answer: Answer<'_>) {
        self.stock.receive(answer);
    }

    fn lend(&self) -> Option<Run> {
        // Refill is considered only between loans, so each is a small share of the stock.
        let ids = self.stock.front()?;
        Some(Run {
            first: ids.start,
            count: (ids.end - ids.start).min(self.stock.len / 8),
            step: 1,
        })
    }

    fn settle(&mut self, used: u64) {
        self.stock.draw(used);
    }

    fn forget(&mut self) {
        self.stock.forget();
        self.samples = None;
    }

    fn report(&self, now: Now, health: &mut Health) {
        let (rate, left) = (self.rate(now.mono_ms), self.left() + self.stock.len);
        health.runway_ms = (rate > 0.0).then(|| (self.stock.len as f64 * 1e3 / rate) as u64);
        let ids = &self.settings.ids;
        if left == 0 {
            health.down(&self.exhausted());
        } else if left <= (ids.end - ids.start) / 10 {
            let reason = format_args!("90% of the range is used: {left} IDs are left");
            health.add(Status::Degraded, reason);
        }
    }

    fn stock(&self) -> u64 {
        self.stock.len
    }
}
