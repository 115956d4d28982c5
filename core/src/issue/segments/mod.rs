//! Segment IDs: counted up from blocks that the store grants.
//!
//! IDs from one generator rise, and no clock can harm them. Generators interleave by blocks, and
//! what one has in stock when it stops is a gap. IDs from a fallback file are older, and may dip.

pub(crate) mod fallback;

use alloc::{string::String, vec, vec::Vec};
use core::ops::Range;

use fallback::Fallback;
pub use fallback::{FileJob, FileResult};

use super::{
    call::{Call, Now, Run},
    issuer::{Issuer, Progress, Turn},
    stock::Stock,
};
use crate::{
    err,
    report::{Code, Concern, Error, Figure, Health, Meter, Result},
    reserve::{
        Reservation, Seam,
        ask::{Answer, Ask, Asker, Context, Purpose},
        keys,
        margin::Counter,
        skip::{Skip, Stuck, Terms},
    },
};

/// Wasm has no files, so the code for a fallback is left out of it.
const HAS_FILES: bool = cfg!(feature = "native");
/// The recent rate is measured over a time between this and twice this.
const RATE_WINDOW_MS: u64 = 60_000;

#[derive(Clone)]
pub(crate) struct Settings {
    pub ids: Range<u64>,
    pub step: u64,
    pub reserve_ahead_ms: u64,
    /// Describes the table whose row is shared with another program.
    pub table: Option<String>,
    pub fallback: Option<fallback::Settings>,
}

pub(crate) struct Segments {
    settings: Settings,
    name: String,
    stock: Stock,
    /// The steps that move the counter past the latest seam, if there has been one.
    skip: Option<Skip>,
    /// IDs below this may have been granted by writes that the store lost.
    fence: u64,
    /// The two latest samples of the monotonic time and of how many IDs had been issued by then.
    samples: Option<[(u64, u64); 2]>,
    fallback: Option<Fallback>,
    /// When the call that has been dry the longest began.
    dry_since_ms: Option<u64>,
}

impl Segments {
    pub fn new(settings: Settings, name: &str) -> Self {
        let fallback = settings.fallback.clone().map(Fallback::new);
        Self {
            settings,
            name: name.into(),
            stock: Stock::default(),
            skip: None,
            fence: 0,
            samples: None,
            fallback,
            dry_since_ms: None,
        }
    }

    fn fallback(&self) -> Option<&Fallback> {
        self.fallback.as_ref().filter(|_| HAS_FILES)
    }

    pub fn has_fallback(&self) -> bool {
        self.fallback().is_some()
    }

    pub fn may_fall_back(&self) -> bool {
        self.fallback().is_some_and(Fallback::may_serve)
    }

    /// `failure` is the store's latest, if it is failing.
    pub fn poll_file(
        &mut self,
        timeout_ms: u64,
        failure: Option<Code>,
        mono_ms: u64,
    ) -> Option<FileJob> {
        let need = self.stock.need.count(mono_ms);
        let silent = self.dry_since_ms.is_some_and(|ms| mono_ms >= ms + patience_ms(timeout_ms));
        let outage = failure.map_or(silent, |code| code == Code::StoreUnavailable);
        let draw = if outage && need > 0 { need.max(self.settings.step) } else { 0 };
        let ids = self.open_ids();
        self.fallback.as_mut()?.poll(&self.name, draw, &ids, mono_ms)
    }

    pub fn answer_file(&mut self, result: Result<FileResult>, mono_ms: u64) {
        self.fallback.iter_mut().for_each(|fallback| fallback.answer(&result, mono_ms));
        if let Ok(FileResult { drawn, left }) = result {
            // The store once granted up to the range's end, so a lower mark shows lost writes.
            let grant = Some(drawn).filter(|drawn| !drawn.is_empty());
            self.stock.receive(grant, left.end);
            self.stock.cut(self.fence);
        }
    }

    /// IDs a second. A shorter time counts as a whole second, so that a few quick calls do not look
    /// like a high rate.
    fn rate(&self, mono_ms: u64) -> f64 {
        let since = |&(then_ms, issued): &(u64, u64)| {
            (self.stock.issued - issued) as f64 * 1e3
                / mono_ms.saturating_sub(then_ms).max(1000) as f64
        };
        self.samples.iter().flatten().map(since).fold(0.0, f64::max)
    }

    /// The part of the range that no fence has closed.
    fn open_ids(&self) -> Range<u64> {
        let ids = &self.settings.ids;
        self.fence.clamp(ids.start, ids.end)..ids.end
    }

    fn left(&self) -> u64 {
        self.stock.left_in(&self.open_ids())
    }

    fn needs_floor(&self, stuck: Stuck) -> Error {
        err!(
            StoreRegressed,
            "{}; find the highest ID in use, go well above it, and run tickmint store floor {}=ID \
             (with 1 if the name is new)",
            stuck.reason(),
            self.name
        )
    }

    /// The next step of the skip, unless it is done or stuck.
    fn ask_to_skip(&mut self, key: &str, context: &Context<'_>) -> Option<Ask> {
        let terms = Terms {
            key,
            name: &keys::segment(&self.name, false),
            counter: Counter::segments(self.settings.ids.clone(), self.settings.step),
            is_wiped: context.seam.wiped_ms > 0,
            given: (0, false),
            purpose: Purpose::Ids,
        };
        self.skip.as_mut()?.ask(terms, context)
    }

    fn is_skipping(&self) -> bool {
        self.skip.as_ref().is_some_and(|skip| skip.floor().is_none())
    }

    fn raise_fence(&mut self, floor: u64) {
        self.fence = self.fence.max(floor);
        self.stock.cut(self.fence);
    }

    fn exhausted(&self) -> Error {
        let (left, end) = (self.left() + self.stock.len, self.settings.ids.end);
        err!(Exhausted, "only {left} IDs are left below {end}; widen the column and raise end")
            .with(Figure::Left, left)
    }
}

/// How long a call waits for a silent store before it turns to the fallback.
pub(crate) fn patience_ms(timeout_ms: u64) -> u64 {
    (timeout_ms / 2).min(1000)
}

impl Issuer for Segments {
    fn take(&mut self, call: &mut Call, turn: &mut Turn<'_>) -> Result<Progress> {
        let sample = (turn.now.mono_ms, self.stock.issued);
        let samples = self.samples.get_or_insert([sample; 2]);
        if sample.0 >= samples[1].0 + RATE_WINDOW_MS {
            *samples = [samples[1], sample];
        }
        if let Some(stuck) = self.skip.as_mut().and_then(|skip| skip.refusal(turn.timer.started_ms))
        {
            return Err(self.needs_floor(stuck));
        }
        if call.remaining > self.stock.len + self.left() {
            return Err(self.exhausted());
        }
        if let Some(fallback) = self.fallback() {
            // The first call waits for the file to be stocked, since its process may soon exit.
            let first = self.stock.issued == 0 && self.stock.len > 0 && !fallback.in_use;
            let patient = turn.now.mono_ms < turn.timer.started_ms + patience_ms(turn.timeout_ms);
            if fallback.is_read()? && first && patient && !fallback.is_stocked(self.left()) {
                return Ok(Progress::Sleep(1));
            }
        }
        if call.is_warm_up() && self.stock.len > 0 {
            return Ok(Progress::Done);
        }
        while call.remaining > 0 {
            let Some(ids) = self.stock.draw(call.remaining) else {
                self.dry_since_ms.get_or_insert(turn.timer.started_ms);
                return Ok(self.stock.need.state(call, turn));
            };
            call.push(Run { first: ids.start, count: ids.end - ids.start, step: 1 });
        }
        Ok(Progress::Done)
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
        (self.samples, self.dry_since_ms) = (None, None);
        self.fallback.iter_mut().for_each(Fallback::forget);
    }

    fn report(&self, now: Now, health: &mut Health) {
        let (rate, left) = (self.rate(now.mono_ms), self.left() + self.stock.len);
        let stock = self.stock.len + self.fallback().map_or(0, |fallback| fallback.report(health));
        health.runway_ms = (rate > 0.0).then(|| (stock as f64 * 1e3 / rate) as u64);
        let size = self.settings.ids.end - self.settings.ids.start;
        health.share_used = Some(1.0 - left as f64 / size as f64);
        if let Some(stuck) = self.skip.as_ref().and_then(Skip::stuck) {
            health.down(&self.needs_floor(stuck));
        } else if left == 0 {
            health.down(&self.exhausted());
        } else if left <= size / 10 {
            let reason = format_args!(
                "90% of the range is used: {left} IDs are left; widen the column and raise end"
            );
            health.warn(Concern::RangeLow, reason).set(Figure::Left, left);
        }
    }

    fn stock(&self) -> u64 {
        self.stock.len
    }
}

impl Asker for Segments {
    fn ask(&mut self, context: &Context<'_>) -> Option<Ask> {
        let is_unread = |file: &Fallback| !file.is_read().unwrap_or(false);
        if !context.asking.is_empty() || self.fallback().is_some_and(is_unread) {
            return None;
        }
        let (key, mono_ms) =
            (keys::segment(&self.name, self.settings.table.is_some()), context.mono_ms);
        let step = self.is_skipping().then(|| self.ask_to_skip(&key, context));
        if self.is_skipping() {
            return step.flatten();
        }
        self.raise_fence(self.skip.as_ref().and_then(Skip::floor).unwrap_or(0));
        let Settings { step, reserve_ahead_ms, .. } = self.settings;
        let ids = self.open_ids();
        let Stock { len, issued, known, need, .. } = self.stock;
        let need = need.count(mono_ms);
        // Aiming at no more than was issued lets the total at most double with each block.
        let covering = (self.rate(mono_ms) * reserve_ahead_ms as f64 / 1e3) as u64;
        let aim = covering.min(issued).max(step);
        let ask = |count: u64, purpose| {
            let reservation = Reservation { key, floor: ids.start, count, limit: ids.end };
            (count > 0).then(|| Ask::grant(reservation, purpose, known))
        };
        let fallback = self.fallback();
        // Only a grant from the store shows that an outage is over.
        if need == 0 && (len * 2 >= aim || issued == 0) && !fallback.is_some_and(|file| file.in_use)
        {
            return ask(fallback.filter(|_| len > 0)?.wanted(self.left())?, Purpose::Spare);
        }
        let for_batch = if self.stock.need.has_batch { need } else { 0 };
        ask((aim.saturating_sub(len).max(step) + for_batch).min(self.left()), Purpose::Ids)
    }

    fn answer(&mut self, mut answer: Answer<'_>, _meter: &mut Meter) {
        if let Some(skip) = self.skip.as_mut().filter(|skip| skip.floor().is_none()) {
            return skip.answer(&answer);
        }
        self.dry_since_ms = None;
        if let Some(fallback) = self.fallback.as_mut().filter(|_| HAS_FILES) {
            (fallback.in_use, fallback.stale) = (false, true);
            if *answer.purpose == Purpose::Spare {
                fallback.to_save = answer.grant.take();
            }
        }
        self.stock.receive(answer.grant, answer.mark);
        self.stock.cut(self.fence);
    }

    fn fence_keys(&self, name: &str) -> Vec<String> {
        vec![keys::fence(&keys::segment(name, false))]
    }

    fn fence(&mut self, seam: Seam, marks: &[u64]) {
        if seam.unix_ms > 0 {
            self.skip.get_or_insert_default().start_over(0);
        }
        self.raise_fence(marks[0]);
        self.fallback.iter_mut().for_each(|fallback| fallback.stale = true);
    }

    fn cross_seam(&mut self) {
        let known = self.stock.cross_seam().max(self.fence);
        self.skip.get_or_insert_default().start_over(known);
    }
}
