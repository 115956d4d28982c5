//! Claiming worker numbers from a store, and renewing them.
//!
//! A worker number's mark counts ticks. To hold a number is to have been granted the ticks just
//! ahead, so there is no lease to lose: a holder that is cut off runs out of ticks and stops.

use alloc::{format, vec, vec::Vec};
use core::ops::Range;

use super::Settings;
use crate::{
    Reservation,
    issuer::{Answer, Ask, Need},
    keys,
    meter::Meter,
    refill::Flight,
};

const CLAIM_MS: u64 = 1000;
/// The longest renewal. A pause this long also ends a busy spell.
const MAX_STEP_MS: u64 = 10_000;
const CLAIM: u64 = 0;
const RENEWAL: u64 = 1;

pub(super) struct Claims {
    pub pool: Range<u64>,
    pub grants: Vec<Grant>,
    /// The marks seen so far, by rising worker number.
    marks: Vec<(u64, u64)>,
    /// The numbers held last, which are tried first.
    previous: Vec<u64>,
    /// Refusals since the last grant.
    pub probes: u32,
    /// Every number is taken until this tick.
    taken_until: u64,
    /// Ticks before this may have been granted by writes that the store lost.
    pub fence: u64,
    pub need: Need,
    /// The first and latest reading of the busy spell.
    spell: Option<Range<i64>>,
    latency_ms: u64,
    random: fastrand::Rng,
}

pub(super) struct Grant {
    pub worker: u64,
    pub ticks: Range<u64>,
    /// Someone else has the ticks that follow.
    lost: bool,
    /// Whether the generator has issued since this was last renewed.
    busy: bool,
    /// Whether the last renewal stopped short of the aim.
    filling: bool,
}

/// Where the generator stands, in ticks.
#[derive(Clone, Copy)]
pub(super) struct Position {
    /// The tick that it would issue in, if that is not full.
    pub head: u64,
    /// The first tick that is neither past nor begun.
    pub fresh: u64,
}

impl Claims {
    pub fn new(pool: Range<u64>, random: fastrand::Rng) -> Self {
        Self {
            pool,
            grants: Vec::new(),
            marks: Vec::new(),
            previous: Vec::new(),
            probes: 0,
            taken_until: 0,
            fence: 0,
            need: Need::default(),
            spell: None,
            latency_ms: 0,
            random,
        }
    }

    /// Notes that IDs were issued while the clock read `unix_ms`.
    pub fn note_issue(&mut self, unix_ms: i64) {
        let spell = self.spell.take().filter(|spell| unix_ms - spell.end <= MAX_STEP_MS as i64);
        self.spell = Some(spell.map_or(unix_ms, |spell| spell.start)..unix_ms);
        self.grants.iter_mut().for_each(|grant| grant.busy = true);
    }

    /// The grants that will be renewed.
    pub fn held(&self) -> impl Iterator<Item = &Grant> {
        self.grants.iter().filter(|grant| !grant.lost)
    }

    /// The tick before which no number is free, if that is still to come.
    pub fn taken_until(&self, at: Position) -> Option<u64> {
        Some(self.taken_until.max(self.fence)).filter(|&tick| tick > at.fresh)
    }

    /// What has been granted stays valid, but cannot be renewed from behind the fence.
    pub fn raise_fence(&mut self, tick: u64) {
        self.fence = self.fence.max(tick);
        self.grants.iter_mut().for_each(|grant| grant.lost |= grant.ticks.end < tick);
    }

    pub fn forget(&mut self) {
        self.grants.clear();
        self.need = Need::default();
        (self.spell, self.probes, self.taken_until) = (None, 0, 0);
    }

    pub fn ask(
        &mut self,
        settings: &Settings,
        at: Position,
        name: &str,
        flights: &[Flight],
        mono_ms: u64,
    ) -> Option<Ask> {
        let need = self.need.count(mono_ms);
        // A grant that is over before it arrives is of no use, so slow stores get longer ones.
        let in_transit_ms = (self.latency_ms * 3).min(MAX_STEP_MS);
        let claim = settings.ticks(CLAIM_MS.max(in_transit_ms)).max(2);
        let spell_ms = self.spell.as_ref().map_or(0, |spell| (spell.end - spell.start) as u64);
        let aim_ms = spell_ms.max(CLAIM_MS).min(settings.reserve_ahead_ms).max(in_transit_ms);
        let needed = need.div_ceil(settings.layout.ids_per_tick()).div_ceil(settings.lanes as u64);
        let aim = settings.ticks(aim_ms).max(2) + needed;
        let in_flight =
            |worker| flights.iter().any(|flight| flight.ask.tag.first() == Some(&worker));

        let renewal = self.grants.iter_mut().find_map(|grant| {
            let stock = grant.ticks.end.saturating_sub(at.head);
            let low = stock * 2 < aim || (grant.filling && stock < aim);
            if grant.lost || !low || !(grant.busy || need > 0) || in_flight(grant.worker) {
                return None;
            }
            let (wanted, most) = (at.head + aim - grant.ticks.end, settings.ticks(MAX_STEP_MS));
            grant.filling = wanted > most;
            Some((grant.worker, grant.ticks.end, wanted.min(most), RENEWAL))
        });
        let (worker, floor, count, purpose) = renewal.or_else(|| {
            // A lost number is replaced only when it has nearly run out.
            let serving = |grant: &&Grant| !grant.lost || grant.ticks.end > at.fresh + claim / 2;
            let short = self.grants.iter().filter(serving).count() < settings.lanes;
            let wanted = need > 0 || self.grants.iter().any(|grant| grant.busy);
            let claiming = flights.iter().any(|flight| flight.ask.tag.get(1) == Some(&CLAIM));
            if !short || !wanted || claiming || self.taken_until(at).is_some() {
                return None;
            }
            let worker = self.pick(at.fresh).filter(|&worker| !in_flight(worker))?;
            Some((worker, at.fresh, claim, CLAIM))
        })?;
        let key = format!("{}{worker}", keys::snowflake_prefix(name));
        let reservation = Reservation { key, floor, count, limit: floor + count };
        Some(Ask { reservation, known: self.mark(worker), tag: vec![worker, purpose] })
    }

    fn mark(&self, worker: u64) -> u64 {
        let index = self.marks.binary_search_by_key(&worker, |&(worker, _)| worker);
        index.map_or(0, |index| self.marks[index].1)
    }

    /// A number that is not known to be taken at tick `start`.
    ///
    /// Probes stay near the top of the pool for as long as they can, so that a machine with a
    /// wild clock spoils few numbers.
    fn pick(&mut self, start: u64) -> Option<u64> {
        let is_held = |worker| self.held().any(|grant| grant.worker == worker);
        let is_taken = |worker, mark| mark > start || is_held(worker);
        let mut previous = self.previous.iter().copied();
        if let Some(worker) =
            previous.find(|&w| self.pool.contains(&w) && !is_taken(w, self.mark(w)))
        {
            return Some(worker);
        }
        let marks = self.marks.iter().filter(|(worker, _)| self.pool.contains(worker));
        let taken: Vec<u64> =
            marks.clone().filter(|&&(w, mark)| is_taken(w, mark)).map(|&(w, _)| w).collect();
        let size = self.pool.end - self.pool.start;
        if taken.len() as u64 == size {
            let others = marks.filter(|&&(worker, _)| !is_held(worker));
            self.taken_until = others.map(|&(_, mark)| mark).min().unwrap_or(0);
            return None;
        }
        (self.probes..).find_map(|probe| {
            let lowest = self.pool.end - 4_u64.saturating_pow(probe).min(size);
            let taken = &taken[taken.partition_point(|&worker| worker < lowest)..];
            let free = self.pool.end - lowest - taken.len() as u64;
            let nth = (free > 0).then(|| self.random.u64(..free))?;
            Some(taken.iter().fold(lowest + nth, |worker, &t| worker + u64::from(t <= worker)))
        })
    }

    pub fn answer(&mut self, settings: &Settings, answer: Answer<'_>, meter: &mut Meter) {
        let &[worker, purpose] = answer.tag else { return };
        self.latency_ms = answer.latency_ms;
        match self.marks.binary_search_by_key(&worker, |&(worker, _)| worker) {
            Ok(index) => self.marks[index].1 = answer.mark,
            Err(index) => self.marks.insert(index, (worker, answer.mark)),
        }
        let spare = self.held().count() >= settings.lanes;
        let held = self.grants.iter_mut().find(|grant| grant.worker == worker && !grant.lost);
        match (answer.grant, held) {
            (Some(ticks), Some(held)) if held.ticks.end == ticks.start => {
                (held.ticks.end, held.busy) = (ticks.end, false);
            }
            (Some(ticks), held) => {
                let lost = spare || held.is_some();
                self.grants.push(Grant { worker, ticks, lost, busy: false, filling: false });
                self.previous.retain(|&other| other != worker);
                self.previous.insert(0, worker);
                self.previous.truncate(settings.lanes);
                self.probes = 0;
            }
            (None, Some(held)) if purpose == RENEWAL => {
                (held.lost, self.taken_until) = (true, 0);
                meter.worker_lost(worker, answer.mono_ms);
            }
            (None, _) => self.probes = self.probes.saturating_add(1).min(u64::BITS),
        }
    }
}
