//! One store's queue: whose turn it is, what goes together, and when another call may start.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use crate::stores::Sharing;

/// Bounds what a store that never returns can tie up.
const MAX_CALLS: usize = 64;
/// Work that could join a batch waits this long for the call ahead of it, before it gets a call of
/// its own. So a store that answers promptly needs one connection.
const GATHERING: Duration = Duration::from_millis(250);

/// What a piece of work may be done together with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Company {
    Looks,
    Reservations,
    Nothing,
}

/// How a piece of work is to be queued.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub company: Company,
    /// How many pieces its generator has waiting already. Other generators get as many turns first.
    pub rank: usize,
    /// After this long, a call that has not returned is taken to hang.
    pub timeout: Duration,
}

/// What a call showed of its store.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Answered,
    Failed,
    /// Nobody wanted the work any longer.
    NotAsked,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Call {
    number: u64,
    began: Instant,
    deadline: Instant,
}

pub(super) struct Queue<W> {
    sharing: Sharing,
    /// For each [`Company`], by round and then by arrival.
    waiting: [BTreeMap<(usize, u64), (W, Duration)>; 3],
    round: usize,
    last_number: u64,
    calls: Vec<Call>,
    answered: Instant,
    is_failing: bool,
}

impl<W> Queue<W> {
    pub fn new(sharing: Sharing, now: Instant) -> Self {
        let (waiting, round, last_number, calls, is_failing) = Default::default();
        Self { sharing, waiting, round, last_number, calls, answered: now, is_failing }
    }

    pub fn push(&mut self, work: W, Terms { company, rank, timeout }: Terms) {
        self.last_number += 1;
        let turn = (self.round + rank, self.last_number);
        self.waiting[company as usize].insert(turn, (work, timeout));
    }

    pub fn has_waiting(&self) -> bool {
        self.next().is_some()
    }

    pub fn is_unused(&self) -> bool {
        self.calls.is_empty() && !self.has_waiting()
    }

    /// Whether so many calls hang that no other will start.
    pub fn is_clogged(&self) -> bool {
        self.calls.len() >= MAX_CALLS
    }

    /// The company whose turn it is, and how many of it go together.
    fn next(&self) -> Option<(usize, usize)> {
        let firsts = self.waiting.iter().enumerate();
        let (_, index) = firsts.filter_map(|(at, all)| Some((all.keys().next()?, at))).min()?;
        Some((index, if index == Company::Nothing as usize { 1 } else { self.sharing.batch }))
    }

    pub fn may_start(&self, now: Instant) -> bool {
        let Some((index, batch)) = self.next() else { return false };
        let timely = || self.calls.iter().filter(|call| now < call.deadline);
        // A call that hangs keeps its thread, so until the store answers again one at a time is risked.
        let hangs = |call: &Call| now >= call.deadline && call.began >= self.answered;
        let most = if self.calls.iter().any(hangs) { 1 } else { self.sharing.calls };
        let has_gathered = self.waiting[index].len() >= batch
            || timely().all(|call| now >= call.began + GATHERING);
        timely().count() < most && has_gathered && !self.is_clogged()
    }

    /// The work of the next call, if that may start.
    pub fn start(&mut self, now: Instant) -> Option<(Call, Vec<W>)> {
        let (index, batch) = self.next().filter(|_| self.may_start(now))?;
        let (mut works, mut longest) = (Vec::new(), Duration::ZERO);
        while works.len() < batch
            && let Some(((round, _), (work, timeout))) = self.waiting[index].pop_first()
        {
            // New arrivals join the next round, so that they cannot keep older work waiting.
            (self.round, longest) = (self.round.max(round + 1), longest.max(timeout));
            works.push(work);
        }
        self.last_number += 1;
        let call = Call { number: self.last_number, began: now, deadline: now + longest };
        self.calls.push(call);
        Some((call, works))
    }

    pub fn finish(&mut self, call: Call, outcome: Outcome, now: Instant) {
        self.calls.retain(|other| *other != call);
        match outcome {
            Outcome::Answered => (self.answered, self.is_failing) = (now, false),
            Outcome::Failed => self.is_failing = true,
            Outcome::NotAsked => {}
        }
    }

    /// Stops counting on the calls that are under way.
    pub fn forget_calls(&mut self) {
        self.calls.clear();
    }

    /// For how long the store has been asked without answering. Any other wait is not its fault.
    pub fn silence(&self, now: Instant) -> Duration {
        let asked = self.calls.iter().map(|call| call.began).min().unwrap_or(now);
        now - if self.is_failing { self.answered } else { self.answered.max(asked) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECOND: Duration = Duration::from_secs(1);

    fn queue(calls: usize, batch: usize, now: Instant) -> Queue<&'static str> {
        Queue::new(Sharing { key: "store".into(), calls, batch }, now)
    }

    fn terms(company: Company, rank: usize) -> Terms {
        Terms { company, rank, timeout: SECOND }
    }

    #[test]
    fn a_generator_with_much_to_ask_takes_turns_with_the_others() {
        let now = Instant::now();
        let mut queue = queue(16, 1, now);
        (0..4).for_each(|rank| queue.push("busy", terms(Company::Reservations, rank)));
        queue.push("quiet", terms(Company::Looks, 0));
        let mut order = vec![queue.start(now).unwrap().1[0]];
        queue.push("late", terms(Company::Reservations, 0));
        order.extend(std::iter::from_fn(|| queue.start(now)).map(|(_, works)| works[0]));
        assert_eq!(order, ["busy", "quiet", "busy", "late", "busy", "busy"]);
    }

    #[test]
    fn work_gathers_behind_a_prompt_call_and_passes_a_slow_one() {
        let now = Instant::now();
        let mut queue = queue(4, 3, now);
        queue.push("first", terms(Company::Reservations, 0));
        queue.start(now).unwrap();
        queue.push("a", terms(Company::Reservations, 0));
        queue.push("look", terms(Company::Looks, 0));
        queue.push("b", terms(Company::Reservations, 0));
        assert!(queue.start(now).is_none());
        assert_eq!(queue.start(now + GATHERING).unwrap().1, ["a", "b"]);
    }

    #[test]
    fn a_store_that_hangs_gets_one_call_at_a_time_until_it_answers() {
        let now = Instant::now();
        let mut queue = queue(2, 1, now);
        (0..9).for_each(|_| queue.push("any", terms(Company::Nothing, 0)));
        assert_eq!(std::iter::from_fn(|| queue.start(now)).count(), 2);
        let later = now + SECOND;
        let (probe, _) = queue.start(later).unwrap();
        assert!(queue.start(later).is_none() && queue.silence(later) == SECOND);
        queue.finish(probe, Outcome::Answered, later);
        assert_eq!(queue.silence(later), Duration::ZERO);
        assert_eq!(std::iter::from_fn(|| queue.start(later)).count(), 2);
    }
}
