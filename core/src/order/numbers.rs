//! Issuing order numbers.
//!
//! Serials are reserved under a key made of all that is printed beside them. So a clock that goes
//! back, an hour that a zone repeats and generators in different zones all just go on counting.
//! Serials are scarce, and blocks are small: a busy key rides out only a short outage.

use alloc::{collections::VecDeque, string::String, sync::Arc, vec, vec::Vec};

use super::Stem;
use crate::{
    Call, Health, Iso, Map, Now, Options, OrderFormat, Reservation, Result, Status, Zone,
    call::MAX_READING_MS,
    err,
    issuer::{Answer, Ask, Issuer, Progress, Turn},
    keys,
    meter::Meter,
    refill::Flight,
    scramble::SerialScrambler,
    stock::Stock,
    zone,
};

/// The first block of a key in a period.
const FIRST_BLOCK: u64 = 10;
/// How long before a period, at most, its first blocks are fetched.
const EARLY_MS: i64 = 300_000;

#[derive(Clone)]
pub(crate) struct Settings {
    pub format: OrderFormat,
    pub scrambler: Option<SerialScrambler>,
    zone: Arc<dyn Zone>,
    /// No number of this format was issued before this Unix time.
    new_since_ms: u64,
}

impl Settings {
    pub fn new(
        options: &mut Options,
        find_zone: &dyn Fn(&str) -> Option<Arc<dyn Zone>>,
    ) -> Result<Self> {
        let format = options.text("format")?.map(|template| OrderFormat::new(&template));
        let format = format.transpose()?.unwrap_or_default();
        let new_since_ms = options.int("new_since_ms", 0..=MAX_READING_MS as u64)?.unwrap_or(0);
        let former = options.int("former_length", 1..=u64::MAX)?;
        if new_since_ms > 0 && former.is_none_or(|length| length == format.printed_len() as u64) {
            return Err(err!(
                InvalidConfig,
                "new_since_ms needs former_length, and a format of another length"
            ));
        }
        let zone = zone::find(options.text("zone")?.as_deref().unwrap_or("UTC"), find_zone)?;
        let key = options.text("scramble_key")?;
        let scrambler =
            key.map(|key| SerialScrambler::new(&key, format.serial_len())).transpose()?;
        Ok(Self { format, scrambler, zone, new_since_ms })
    }

    fn period(&self, unix_ms: i64) -> Result<i64> {
        self.format.period(unix_ms + i64::from(self.zone.offset_s(unix_ms)) * 1000)
    }
}

pub(crate) struct Numbers {
    settings: Settings,
    /// The Unix second for which the two periods were worked out.
    second: Option<i64>,
    current: Period,
    /// Set shortly before it begins.
    next: Option<Period>,
    /// The keys that may need serials, each as its period followed by its fields.
    queue: VecDeque<Vec<u64>>,
    fences: Fences,
}

#[derive(Clone, Copy, Default)]
struct Fences {
    /// Periods that start before this have been pruned.
    pruned: i64,
    /// Periods that start before this are closed, since grants up to a Unix time were lost.
    closed: i64,
    lost_until_ms: u64,
}

impl Fences {
    fn cover(self, start: i64) -> bool {
        start < self.pruned.max(self.closed)
    }

    fn check(self, start: i64, format: &OrderFormat) -> Result<()> {
        let lost_until_ms = self.lost_until_ms;
        match start {
            _ if !self.cover(start) => Ok(()),
            _ if start < self.pruned => Err(err!(
                TimeOutOfRange,
                "the clock is in a period that has been pruned from the store ({}); correct the clock",
                Iso(start)
            )),
            _ => Err(err!(
                Exhausted,
                "this period and the next were closed when the store was repaired; wait, or change \
                 to a format of a length never used before, with new_since_ms={lost_until_ms}, \
                 former_length={}",
                format.printed_len()
            )
            .with_retryable(true)),
        }
    }
}

#[derive(Default)]
struct Period {
    start: i64,
    /// When this generator first issued in it.
    since_ms: Option<u64>,
    keys: Map<Vec<u64>, Key>,
}

struct Key {
    stem: Stem,
    stock: Stock,
    /// Whether to keep serials in stock. A batch takes just what it needs.
    stocked: bool,
    queued: bool,
}

impl Key {
    /// How many serials to reserve now.
    fn due(&self, max_serial: u64, mono_ms: u64) -> u64 {
        let Stock { len, issued, need, .. } = self.stock;
        let left = self.stock.left_in(&(1..max_serial + 1));
        let cap = issued.max(FIRST_BLOCK).min((left / 1000).max(1));
        let top_up = if self.stocked && len * 2 < cap { cap - len } else { 0 };
        top_up.max(need.count(mono_ms)).min(left)
    }
}

impl Period {
    /// Runs `work` on a key, and queues the key if it then needs serials.
    fn with_key<T>(
        &mut self,
        fields: &[u64],
        format: &OrderFormat,
        queue: &mut VecDeque<Vec<u64>>,
        mono_ms: u64,
        work: impl FnOnce(&mut Key) -> T,
    ) -> T {
        let key = match self.keys.get_mut(fields) {
            Some(key) => key,
            None => self.keys.entry(fields.into()).or_insert(Key {
                stem: format.stem(self.start, fields),
                stock: Stock::default(),
                stocked: false,
                queued: false,
            }),
        };
        let result = work(key);
        if !key.queued && key.due(format.max_serial(), mono_ms) > 0 {
            key.queued = true;
            queue.push_back([&[self.start as u64], fields].concat());
        }
        result
    }
}

impl Numbers {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            second: None,
            current: Period::default(),
            next: None,
            queue: VecDeque::new(),
            fences: Fences::default(),
        }
    }

    /// Moves to the period of `unix_ms`, and drops the serials of the one before.
    fn turn_period(&mut self, unix_ms: i64) -> Result<()> {
        if self.second == Some(unix_ms / 1000) {
            return Ok(());
        }
        let period = |start| Period { start, ..Period::default() };
        let start = self.settings.period(unix_ms)?;
        if start != self.current.start {
            let early = self.next.take().filter(|next| next.start == start);
            self.current = early.unwrap_or_else(|| period(start));
        }
        let early_ms = self.settings.format.period_ms().map_or(0, |ms| EARLY_MS.min(ms / 4));
        if let Ok(soon) = self.settings.period(unix_ms + early_ms)
            && soon != start
            && self.next.as_ref().is_none_or(|next| next.start != soon)
        {
            self.next = Some(period(soon));
        }
        self.second = Some(unix_ms / 1000);
        Ok(())
    }

    fn key(&mut self, tag: &[u64]) -> Option<&mut Key> {
        let mut periods = self.next.iter_mut().chain([&mut self.current]);
        periods.find(|period| period.start as u64 == tag[0])?.keys.get_mut(&tag[1..])
    }
}

fn draw(key: &mut Key, call: &mut Call, settings: &Settings, turn: &Turn<'_>) -> Result<Progress> {
    let Settings { format, scrambler, .. } = settings;
    let max_serial = format.max_serial();
    let mut left = key.stock.len + key.stock.left_in(&(1..max_serial + 1));
    if call.text.is_empty() && call.remaining > 1 {
        // A batch that failed at the very end would have used up the period for nothing.
        // Scrambled, all of a period's skipped serials may be among those that are left.
        left -= format.most_skipped(if scrambler.is_some() { max_serial } else { left }).min(left);
    }
    if call.remaining > left {
        return Err(err!(
            Exhausted,
            "{left} of the {max_serial} serials for {} are left; wait for the next period, or \
             widen the serial",
            key.stem.key()
        ));
    }
    key.stocked = call.count() == 1;
    while call.remaining > 0 {
        let Some(serials) = key.stock.draw(call.remaining) else {
            return Ok(key.stock.need.state(call, turn));
        };
        for serial in serials {
            let serial = scrambler.as_ref().map_or(serial, |by| by.printed(key.stem.key(), serial));
            call.remaining -= u64::from(format.print(&key.stem, serial, &mut call.text));
        }
    }
    Ok(Progress::Done)
}

impl Issuer for Numbers {
    fn take(&mut self, call: &mut Call, turn: &mut Turn<'_>) -> Result<Progress> {
        let Now { wall_ms, mono_ms } = turn.now;
        self.turn_period(wall_ms)?;
        self.fences.check(self.current.start, &self.settings.format)?;
        if call.warm {
            return Ok(Progress::Done);
        }
        let (format, queue) = (&self.settings.format, &mut self.queue);
        if call.fields.len() != format.field_names().count() {
            return Err(err!(InvalidArgument, "the call was made for another format"));
        }
        self.current.since_ms.get_or_insert(mono_ms);
        let fields = core::mem::take(&mut call.fields);
        let progress = self
            .current
            .with_key(&fields, format, queue, mono_ms, |key| draw(key, call, &self.settings, turn));
        if let (Some(next), 1) = (&mut self.next, call.count()) {
            next.with_key(&fields, format, queue, mono_ms, |key| key.stocked = true);
        }
        call.fields = fields;
        progress
    }

    fn ask(&mut self, name: &str, flights: &[Flight], mono_ms: u64) -> Option<Ask> {
        let format = &self.settings.format;
        let (max_serial, length) = (format.max_serial(), format.printed_len());
        // A key stays queued until it needs nothing, so that a failed request is tried again.
        for _ in 0..self.queue.len() {
            let tag = self.queue.pop_front()?;
            if flights.iter().any(|flight| flight.ask.tag == tag) {
                self.queue.push_back(tag);
                continue;
            }
            let open = !self.is_fenced(&tag, 0);
            let Some(key) = self.key(&tag).filter(|_| open) else { continue };
            let count = key.due(max_serial, mono_ms);
            key.queued = count > 0;
            if key.queued {
                let known = key.stock.known;
                let key = keys::order_prefix(name, length) + key.stem.key();
                let reservation = Reservation { key, floor: 1, count, limit: max_serial + 1 };
                self.queue.push_back(tag.clone());
                return Some(Ask { reservation, known, tag });
            }
        }
        None
    }

    fn answer(&mut self, answer: Answer<'_>, _meter: &mut Meter) {
        if let Some(key) = self.key(answer.tag) {
            key.stock.receive(answer);
        }
    }

    fn fence_keys(&self, name: &str) -> Vec<String> {
        vec![keys::pruned(name, self.settings.format.printed_len()), keys::ORDER_FENCE.into()]
    }

    fn fence(&mut self, marks: &[u64]) -> Result<()> {
        let (Settings { format, zone, new_since_ms, .. }, fences) =
            (&self.settings, &mut self.fences);
        fences.pruned = fences.pruned.max(marks[0] as i64);
        if marks[1] > fences.lost_until_ms.max(*new_since_ms) {
            fences.lost_until_ms = marks[1];
            // Local time may lately have gone back, or be about to leap to a period that was fetched.
            let unix_ms = marks[1].min(MAX_READING_MS as u64) as i64;
            let offset_s =
                zone.offset_s(unix_ms - 3 * 3_600_000).max(zone.offset_s(unix_ms + EARLY_MS));
            let latest = format.period(unix_ms + i64::from(offset_s) * 1000);
            fences.closed =
                latest.map_or(i64::MAX, |start| format.period_after(start).saturating_add(1));
        }
        Ok(())
    }

    fn is_fenced(&self, tag: &[u64], _value: u64) -> bool {
        self.fences.cover(tag[0] as i64)
    }

    fn forget(&mut self) {
        *self = Self { fences: self.fences, ..Self::new(self.settings.clone()) };
    }

    fn report(&self, now: Now, health: &mut Health) {
        match self
            .settings
            .period(now.wall_ms)
            .and_then(|start| self.fences.check(start, &self.settings.format).map(|()| start))
        {
            Ok(start) if start == self.current.start => {}
            Ok(_) => return,
            Err(error) => return health.down(&error),
        }
        let max_serial = self.settings.format.max_serial();
        let keys = self.current.keys.values();
        let elapsed_ms = now.mono_ms.saturating_sub(self.current.since_ms.unwrap_or(0)).max(1000);
        let runway_ms =
            |key: &Key| key.stock.len.saturating_mul(elapsed_ms).checked_div(key.stock.issued);
        health.runway_ms = keys.clone().filter_map(runway_ms).max();
        // Other keys may still issue, so even a used-up one is not `down`.
        if let Some(fullest) = keys.max_by_key(|key| key.stock.known) {
            let used = fullest.stock.known.saturating_sub(1).min(max_serial);
            health.share_used = Some(used as f64 / max_serial as f64);
            if used * 5 >= max_serial * 4 {
                let stem = fullest.stem.key();
                let reason = format_args!(
                    "80% of the period is used: {used} of {max_serial} serials for {stem}"
                );
                health.add(Status::Degraded, reason);
            }
        }
    }

    fn stock(&self) -> u64 {
        self.current.keys.values().map(|key| key.stock.len).sum()
    }
}
