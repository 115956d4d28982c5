//! Finding a worker number whose past is unused.
//!
//! The backfills of a name try the numbers of the pool in one order, and the store notes which
//! *turn* of that order comes next. So lost writes can have granted only the turns just after the
//! one that survived, and the first search after a seam passes over those.

use alloc::format;
use core::ops::Range;

use crate::{
    reserve::{
        Reservation,
        ask::{Answer, Ask, Context, Purpose},
        keys,
    },
    values::{MAX_MARK, Map, fingerprint, mix},
};

/// The mark of [`keys::backfill`] holds the time of a seam above this many bits of a turn.
const TURN_BITS: u32 = 20;
/// The step from one turn's number to the next. It is prime, so each number has a turn, and large,
/// so that the neighbouring numbers of live generators are not tried one after another.
const STRIDE: u128 = 2_654_435_761;

pub(super) struct Search {
    pool: Range<u64>,
    /// Whether the order starts at a random number. In memory it does not, so that tests repeat.
    spreads: bool,
    /// The ticks that a waiting call needs.
    wanted: Option<Range<u64>>,
    phase: Phase,
    /// The highest mark seen for each number. It stays true of what was issued, even after a seam.
    marks: Map<u64, u64>,
    has_crossed_seam: bool,
    /// When the store last answered a step.
    pub answered_ms: u64,
}

#[derive(Clone)]
enum Phase {
    /// Reading whose turn it is.
    Reading,
    /// Asking for more of a number that the backfill has, which takes no turn.
    Extending(u64),
    /// The mark of the turns has been read.
    Read(u64),
    /// Asking for a number, and the turn that it has.
    Claiming { worker: u64, turn: u64 },
    /// Noting that a turn is over, before its grant is used.
    Noting { worker: u64, turn: u64, ticks: Range<u64> },
}

impl Search {
    pub fn new(pool: Range<u64>, spreads: bool) -> Self {
        let (wanted, marks, has_crossed_seam, answered_ms) = Default::default();
        Self { pool, spreads, wanted, phase: Phase::Reading, marks, has_crossed_seam, answered_ms }
    }

    /// Looks for a number that has these ticks left. Returns false if none is known to remain.
    pub fn want(&mut self, ticks: Range<u64>) -> bool {
        let is_possible = matches!(self.phase, Phase::Noting { .. })
            || (self.marks.len() as u64) < self.size()
            || self.marks.values().any(|&mark| mark <= ticks.start);
        self.wanted = is_possible.then_some(ticks);
        is_possible
    }

    fn size(&self) -> u64 {
        self.pool.end - self.pool.start
    }

    fn mark(&self, worker: u64) -> u64 {
        self.marks.get(&worker).copied().unwrap_or(0)
    }

    /// How many turns are passed over after a seam. The part that varies with the seam's time keeps
    /// most searches apart also when one backup is restored twice.
    fn margin(&self, seam_ms: u64) -> u64 {
        let sixteenth = self.size() / 16;
        sixteenth.clamp(1, 16) + mix(seam_ms) % sixteenth.clamp(1, 64)
    }

    /// The next step. `held` is the number that was granted last.
    pub fn ask(&mut self, held: Option<u64>, context: &Context<'_>) -> Option<Ask> {
        let ticks =
            self.wanted.clone().filter(|_| !context.asking.contains(&&Purpose::Backfill))?;
        let (key, seam) = (keys::backfill(context.name), context.seam);
        let first_mark = seam.unix_ms.min(MAX_MARK >> TURN_BITS) << TURN_BITS;
        let is_unused = |worker| self.mark(worker) <= ticks.start;
        let record = |reservation| Some(Ask::record(reservation, Purpose::Backfill));
        let from_turn = |first: u64| {
            let origin = mix(seam.origin ^ fingerprint(format_args!("{}", context.name)));
            let origin = u128::from(if self.spreads { origin } else { 0 });
            (first..first + self.size()).find_map(|turn| {
                let rank = (origin + u128::from(turn) * STRIDE) % u128::from(self.size());
                let worker = self.pool.start + rank as u64;
                is_unused(worker).then_some((worker, Phase::Claiming { worker, turn }))
            })
        };
        let (worker, phase) = match self.phase {
            Phase::Reading | Phase::Extending(_) => match held.filter(|&held| is_unused(held)) {
                Some(worker) => (worker, Phase::Extending(worker)),
                None => {
                    self.phase = Phase::Reading;
                    return record(Reservation::read(&key));
                }
            },
            Phase::Read(mark) if mark >= first_mark => from_turn(mark - first_mark)?,
            Phase::Read(mark) => from_turn(mark % (1 << TURN_BITS) + self.margin(seam.unix_ms))?,
            Phase::Claiming { turn, .. } => from_turn(turn)?,
            Phase::Noting { turn, .. } => {
                let mark = first_mark.saturating_add(turn + 1).min(MAX_MARK);
                return record(Reservation::raise(&key, mark));
            }
        };
        self.phase = phase;
        let key = format!("{}{worker}", keys::snowflake_prefix(context.name));
        let known = if self.has_crossed_seam { 0 } else { self.mark(worker) };
        Some(Ask::grant(Reservation::swap(&key, ticks.start, ticks.end), Purpose::Backfill, known))
    }

    /// Takes in the answer to a step. Returns a number and its ticks once they may be used.
    pub fn answer(&mut self, answer: &Answer<'_>) -> Option<(u64, Range<u64>)> {
        self.answered_ms = answer.mono_ms;
        let grant = match self.phase.clone() {
            Phase::Reading | Phase::Read(_) => {
                self.phase = Phase::Read(answer.old);
                return None;
            }
            Phase::Extending(worker) => (worker, self.granted(worker, answer)?),
            Phase::Claiming { worker, turn } => {
                self.phase = Phase::Noting { worker, turn, ticks: self.granted(worker, answer)? };
                return None;
            }
            Phase::Noting { worker, ticks, .. } => (worker, ticks),
        };
        self.forget();
        Some(grant)
    }

    /// The ticks that the mark has leapt over belong to nobody else, so they count as granted too.
    fn granted(&mut self, worker: u64, answer: &Answer<'_>) -> Option<Range<u64>> {
        let mark = self.marks.entry(worker).or_insert(0);
        let start = answer.old.max(*mark);
        *mark = answer.mark.max(*mark);
        answer.grant.as_ref().map(|grant| start..grant.end)
    }

    pub fn cross_seam(&mut self) {
        (self.phase, self.has_crossed_seam) = (Phase::Reading, true);
    }

    /// Ends the search.
    pub fn forget(&mut self) {
        (self.phase, self.wanted) = (Phase::Reading, None);
    }
}
