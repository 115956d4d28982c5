//! The reservation state machine: tickets, deadlines, retries and the check behind each grant.
//!
//! Only the answer to a ticket that is still open grants anything. A request that failed or timed
//! out may well have moved the mark, but that only leaves a gap.
//!
//! A grant is used only after the store's history and its alarm have been read behind it. If either
//! has changed, the grant waits for a [`Watch`] to find out why, and it is dropped if that is a seam.

use alloc::{string::String, vec, vec::Vec};

use super::{
    alarm::Alarm,
    ask::{Answer, Ask, Asker, Context, Purpose},
    keys,
    outage::{Attempt, Outage},
    request::{Failure, Poll, Request},
    store::{Operation, Reply, Reservation, Sight},
    usage::Usage,
    watch::{self, Seam, View, Watch},
};
use crate::{
    err,
    report::{Code, Error, Figure, Meter, Name},
    values::MAX_MARK,
};

/// Requests that may be open at once, each on a key of its own.
const MAX_FLIGHTS: usize = 256;
/// Retries stop this long after something was last wanted, unless the generator is in use.
const RETRY_FOR_MS: u64 = 30_000;
/// A deadline that is noticed later than this may have passed while the process was frozen.
const LATE_MS: u64 = 500;
/// How far the patience for one request grows when `timeout_ms` is shorter than the store needs.
const MAX_PATIENCE_MS: u64 = 5000;
/// How often a generator in use notes its activity, and looks for seams though it needs no grant.
const ROUTINE_MS: u64 = 60_000;
/// A watch that still finds something to record after this many looks pauses, as after a failure.
const MAX_ROUNDS: u32 = 8;

struct Flight {
    phase: Phase,
    started_ms: u64,
    /// The request that is open, unless the next is still to be sent.
    open: Option<Open>,
}

enum Phase {
    /// Carrying the next operation of the watch.
    Watching,
    /// Carrying a reservation.
    Reserving(Order),
    /// Reading the history and the alarm behind a reservation, which found this mark.
    Confirming(Order, u64),
}

/// An ask, with the alarm and the seam that the generator knew when it was made.
struct Order {
    ask: Ask,
    alarm: Alarm,
    seam_ms: u64,
}

#[derive(Clone, Copy)]
struct Open {
    ticket: u64,
    sent_ms: u64,
    timeout_ms: u64,
}

impl Open {
    fn attempt(self) -> Attempt {
        Attempt { sent_ms: self.sent_ms, timeout_ms: self.timeout_ms, is_telling: true }
    }
}

pub(crate) struct Refill {
    settings: Reservation,
    /// Whether the settings have been found to agree, and whether that was since the latest seam.
    pub verified: bool,
    settings_are_stored: bool,
    /// What a watch reads.
    keys: Vec<String>,
    /// What the latest watch found. Nothing is asked for before the first.
    view: Option<View>,
    /// While there is one, nothing else is sent.
    watch: Option<Watch>,
    /// The store's time at the latest look, and the monotonic time then.
    looked: (u64, u64),
    activity_is_due: bool,
    /// The most IDs or serials that the store grants at once.
    cap: u64,
    /// Why this generator will never issue again.
    pub stopped: Option<Error>,
    pub outage: Option<Outage>,
    flights: Vec<Flight>,
    last_ticket: u64,
    timeout_ms: u64,
    patience_ms: u64,
    /// Whether requests go on while no call is waiting.
    works_between_calls: bool,
    pub last_call_ms: Option<u64>,
    /// When the issuer last asked for something with the store healthy.
    last_ask_ms: u64,
    pub usage: Usage,
    luck: u8,
    pub random: fastrand::Rng,
}

impl Refill {
    pub fn new(
        settings: Reservation,
        fences: Vec<String>,
        timeout_ms: u64,
        works_between_calls: bool,
        random: fastrand::Rng,
    ) -> Self {
        Self {
            settings,
            verified: false,
            settings_are_stored: false,
            keys: watch::keys(fences),
            view: None,
            watch: Some(Watch::default()),
            looked: (0, 0),
            activity_is_due: false,
            cap: MAX_MARK,
            stopped: None,
            outage: None,
            flights: Vec::new(),
            last_ticket: 0,
            timeout_ms,
            patience_ms: timeout_ms,
            works_between_calls,
            last_call_ms: None,
            last_ask_ms: 0,
            usage: Usage::default(),
            luck: 0,
            random,
        }
    }

    pub fn seam(&self) -> Seam {
        self.view.as_ref().map(|view| view.seam).unwrap_or_default()
    }

    /// The latest failure, until a reservation next succeeds.
    pub fn failure(&self) -> Option<&Failure> {
        self.outage.as_ref().map(|outage| &outage.failure)
    }

    /// The Unix time by the store's clock.
    pub fn store_ms(&self, mono_ms: u64) -> u64 {
        self.looked.0 + mono_ms.saturating_sub(self.looked.1)
    }

    pub fn poll(&mut self, issuer: &mut dyn Asker, name: &str, mono_ms: u64) -> Poll {
        let unsent = self.flights.iter().position(|flight| flight.open.is_none());
        let index = match unsent.filter(|_| self.watch.is_none()) {
            Some(index) => index,
            None => match self.next_phase(issuer, name, mono_ms) {
                Ok(phase) => {
                    self.flights.push(Flight { phase, started_ms: mono_ms, open: None });
                    self.flights.len() - 1
                }
                Err(due_in_ms) => {
                    let open = self.flights.iter().filter_map(|flight| flight.open);
                    let overdue_in_ms = open
                        .map(|open| (open.sent_ms + open.timeout_ms + 1).saturating_sub(mono_ms));
                    let first_ms = overdue_in_ms.chain(due_in_ms).min();
                    return first_ms.map_or(Poll::Idle, |ms| Poll::Later(ms.max(1)));
                }
            },
        };
        self.last_ticket += 1;
        let (ticket, timeout_ms, flight) =
            (self.last_ticket, self.patience_ms, &mut self.flights[index]);
        flight.open = Some(Open { ticket, sent_ms: mono_ms, timeout_ms });
        let operation = match (&flight.phase, &self.watch) {
            (Phase::Watching, Some(watch)) => watch.operation(&self.keys),
            (Phase::Reserving(order), _) => Operation::Reserve(order.ask.reservation.clone()),
            _ => Operation::Look(vec![keys::ALARM.into()]),
        };
        Poll::Send(Request { ticket, operation, timeout_ms })
    }

    /// The next flight, or else how long it is until there may be one.
    fn next_phase(
        &mut self,
        issuer: &mut dyn Asker,
        name: &str,
        mono_ms: u64,
    ) -> Result<Phase, Option<u64>> {
        let last_call_ms = self.last_call_ms.filter(|_| self.stopped.is_none()).ok_or(None)?;
        let healthy = self.settings_are_stored && self.outage.is_none();
        let is_busy = match self.watch {
            Some(_) => self.flights.iter().any(|flight| matches!(flight.phase, Phase::Watching)),
            None => self.flights.len() >= if healthy { MAX_FLIGHTS } else { 1 },
        };
        if is_busy {
            return Err(None);
        }
        if self.flights.is_empty() && last_call_ms > self.looked.1 + ROUTINE_MS && healthy {
            self.watch.get_or_insert_with(Watch::again);
        }
        let kept = self.usage.kept(mono_ms);
        if let Some(outage) = &self.outage {
            if kept.is_none() && mono_ms > last_call_ms.max(self.last_ask_ms) + RETRY_FOR_MS {
                return Err(None);
            }
            if mono_ms < outage.retry_at_ms {
                return Err(Some(outage.retry_at_ms - mono_ms));
            }
        }
        let (None, Some(view)) = (&self.watch, &self.view) else { return Ok(Phase::Watching) };
        let purposes = self.flights.iter().filter_map(|flight| match &flight.phase {
            Phase::Reserving(order) | Phase::Confirming(order, _) => Some(&order.ask.purpose),
            Phase::Watching => None,
        });
        let asking: Vec<_> = purposes.filter(|&purpose| *purpose != Purpose::Activity).collect();
        let (store_ms, luck) = (self.store_ms(mono_ms), self.luck);
        let context =
            Context { name, seam: view.seam, mono_ms, store_ms, asking: &asking, kept, luck };
        let has_hung = self.outage.as_ref().is_some_and(|outage| outage.has_hung);
        let may_ask = self.settings_are_stored && !has_hung;
        let ask = match may_ask.then(|| issuer.ask(&context)).flatten() {
            Some(mut ask) => {
                if ask.confirmed && matches!(ask.purpose, Purpose::Ids | Purpose::Serials(..)) {
                    ask.reservation.count = ask.reservation.count.min(self.cap);
                }
                self.last_ask_ms = if healthy { mono_ms } else { self.last_ask_ms };
                ask
            }
            // The settings also serve to see whether a failing store is back.
            None if !healthy => Ask {
                confirmed: self.outage.is_some(),
                ..Ask::record(self.settings.clone(), Purpose::Settings)
            },
            None if self.activity_is_due => {
                // Adding to the mark, where a raise would do, keeps a note that arrives after a
                // rewind from hiding how long ago the last surviving grant was.
                let limit = self.looked.0.saturating_sub(view.seam.doubt.ms());
                let add = Reservation::add(keys::ACTIVITY, limit.saturating_sub(view.activity_ms));
                self.activity_is_due = false;
                Ask::record(Reservation { limit, ..add }, Purpose::Activity)
            }
            None => return Err(issuer.due_in_ms(&context)),
        };
        Ok(Phase::Reserving(Order { ask, alarm: view.alarm, seam_ms: view.seam.unix_ms }))
    }

    pub fn answer(
        &mut self,
        issuer: &mut dyn Asker,
        ticket: u64,
        result: Result<Reply, Failure>,
        mono_ms: u64,
        meter: &mut Meter,
    ) {
        let is_open = |flight: &Flight| flight.open.is_some_and(|open| open.ticket == ticket);
        let Some(index) = self.flights.iter().position(is_open) else { return };
        let Flight { phase, started_ms, open: Some(open) } = self.flights.swap_remove(index) else {
            return;
        };
        let reply = match result.and_then(check) {
            Ok(reply) => reply,
            Err(failure) => return self.fail(&phase, failure, open.attempt(), mono_ms, meter),
        };
        if let Reply::Sight(sight) = &reply {
            self.looked = (sight.unix_ms, mono_ms);
            self.cap = sight.cap.unwrap_or(MAX_MARK).max(1);
            sight.created.iter().for_each(|path| meter.store_created(path));
        }
        let (order, old) = match (phase, reply) {
            (Phase::Watching, reply) => return self.watch_on(issuer, reply, open, mono_ms, meter),
            (Phase::Reserving(order), Reply::Mark(old)) => {
                let (Ask { reservation, known, confirmed, .. }, old) = (&order.ask, old as u64);
                self.outage.iter_mut().for_each(Outage::doubt);
                // A refusal grants nothing, but a raise that was not needed vouches for its mark.
                let matters = reservation.grant(old).is_some()
                    || reservation.floor == reservation.limit
                    || order.ask.purpose == Purpose::Settings;
                if (*confirmed && matters) || old < *known {
                    let phase = Phase::Confirming(order, old);
                    return self.flights.push(Flight { phase, started_ms, open: None });
                }
                (order, old)
            }
            (Phase::Confirming(order, old), Reply::Sight(sight)) if self.is_unchanged(&sight) => {
                (order, old)
            }
            (phase @ Phase::Confirming(..), Reply::Sight(_)) => {
                self.watch.get_or_insert_with(Watch::again);
                return self.flights.push(Flight { phase, started_ms, open: None });
            }
            (phase, _) => {
                return self.fail(&phase, Failure::nonsense(), open.attempt(), mono_ms, meter);
            }
        };
        let latency_ms = mono_ms.saturating_sub(started_ms);
        meter.store_answered(latency_ms);
        self.outage = None;
        if latency_ms < self.timeout_ms {
            self.patience_ms = self.timeout_ms;
        }
        self.deliver(issuer, order, old, (latency_ms, mono_ms), meter);
    }

    fn is_unchanged(&self, sight: &Sight) -> bool {
        let alarm = Alarm(sight.marks[0]);
        self.view.as_ref().is_some_and(|view| view.alarm == alarm) && alarm.holds(sight.history)
    }

    fn deliver(
        &mut self,
        issuer: &mut dyn Asker,
        Order { ask, alarm, seam_ms }: Order,
        old: u64,
        (latency_ms, mono_ms): (u64, u64),
        meter: &mut Meter,
    ) {
        let (Ask { reservation, purpose, known, confirmed }, Some(view)) = (&ask, &mut self.view)
        else {
            return;
        };
        let grant = reservation.grant(old);
        let mark = grant.as_ref().map_or(old, |grant| grant.end);
        if issuer.is_pruned(purpose) {
            return;
        }
        if old < *known {
            self.watch.get_or_insert_with(Watch::again).went_back(seam_ms);
            return meter.mark_went_back(&reservation.key, *known, old);
        }
        if seam_ms != view.seam.unix_ms {
            return;
        }
        match purpose {
            Purpose::Settings if old == 0 || old == reservation.count => {
                (self.verified, self.settings_are_stored) = (true, true);
            }
            Purpose::Settings => self.stop(mismatch(reservation, old)),
            Purpose::Activity => view.activity_ms = mark,
            _ => {
                let noted_ms = view.activity_ms + view.seam.doubt.ms();
                self.activity_is_due |= *confirmed && self.looked.0 > noted_ms + ROUTINE_MS;
                if *confirmed && grant.is_some() {
                    self.luck = self.random.u8(..);
                }
                let (overtaken, asked) = (alarm != view.alarm, reservation.count);
                let answer =
                    Answer { purpose, grant, asked, old, mark, overtaken, latency_ms, mono_ms };
                issuer.answer(answer, meter);
            }
        }
    }

    fn watch_on(
        &mut self,
        issuer: &mut dyn Asker,
        reply: Reply,
        open: Open,
        mono_ms: u64,
        meter: &mut Meter,
    ) {
        let Some(watch) = &mut self.watch else { return };
        let sight = match reply {
            Reply::Sight(sight) => watch.take_sight(sight, &self.keys),
            Reply::Mark(old) => watch.take_mark(old as u64, &self.keys),
        };
        let Some(sight) = sight else { return };
        let Some(view) = watch.judge(&sight, self.view.as_ref(), self.random.u64(..)) else {
            if watch.rounds % MAX_ROUNDS == 0 {
                self.fail(
                    &Phase::Watching,
                    Failure::Passing(unsettled()),
                    open.attempt(),
                    mono_ms,
                    meter,
                );
            }
            return;
        };
        if watch.is_replaced {
            return self.stop(replaced());
        }
        let is_new_seam =
            self.view.as_ref().is_some_and(|old| old.seam.unix_ms != view.seam.unix_ms);
        if is_new_seam || watch.has_recorded {
            meter.seam_crossed(&view.seam);
            self.settings_are_stored = false;
        }
        if is_new_seam {
            issuer.cross_seam();
        }
        if is_new_seam || self.view.as_ref().is_none_or(|old| old.alarm != view.alarm) {
            issuer.fence(view.seam, &view.fences);
        }
        // The time that a watch takes says nothing of how long a grant is on its way.
        self.flights.iter_mut().for_each(|flight| flight.started_ms = mono_ms);
        (self.view, self.watch) = (Some(view), None);
    }

    pub fn stop(&mut self, error: Error) {
        self.stopped = Some(error);
        self.forget();
    }

    pub fn postpone(&mut self, ticket: u64, mono_ms: u64) -> bool {
        let mut open = self.flights.iter_mut().filter_map(|flight| flight.open.as_mut());
        let found = open.find(|open| ticket == open.ticket);
        found.map(|open| open.sent_ms = open.sent_ms.max(mono_ms)).is_some()
    }

    /// Closes the tickets that are overdue.
    pub fn expire(&mut self, mono_ms: u64, meter: &mut Meter) {
        let overdue =
            |flight: &Flight| flight.open.filter(|open| mono_ms > open.sent_ms + open.timeout_ms);
        while let Some((index, open)) = self
            .flights
            .iter()
            .enumerate()
            .find_map(|(index, flight)| Some((index, overdue(flight)?)))
        {
            let flight = self.flights.swap_remove(index);
            self.patience_ms = (open.timeout_ms * 2).min(MAX_PATIENCE_MS).max(self.timeout_ms);
            let is_telling =
                self.works_between_calls && mono_ms <= open.sent_ms + open.timeout_ms + LATE_MS;
            let failure = Failure::Passing(no_answer(open.timeout_ms));
            self.fail(
                &flight.phase,
                failure,
                Attempt { is_telling, ..open.attempt() },
                mono_ms,
                meter,
            );
        }
    }

    fn fail(
        &mut self,
        phase: &Phase,
        failure: Failure,
        attempt: Attempt,
        mono_ms: u64,
        meter: &mut Meter,
    ) {
        match phase {
            Phase::Watching => self.watch.iter_mut().for_each(Watch::start_over),
            // The reservation has moved the mark, so the next would not see that it went back.
            Phase::Confirming(order, old) if *old < order.ask.known => {
                self.watch.get_or_insert_with(Watch::again).went_back(order.seam_ms);
            }
            // A service refuses what a seam has made wrong, and only a look shows that seam.
            Phase::Reserving(_)
                if matches!(failure.error().code(), Code::InvalidConfig | Code::StoreRegressed) =>
            {
                self.watch.get_or_insert_with(Watch::again);
            }
            Phase::Confirming(..) | Phase::Reserving(_) => {}
        }
        meter.store_failed(failure.error(), mono_ms);
        let before = self.outage.take();
        self.outage = Some(Outage::after(before, failure, attempt, mono_ms, &mut self.random));
    }

    /// Closes every ticket: a copy of this process may get the same answers.
    pub fn forget(&mut self) {
        self.flights.clear();
        self.usage.suspend();
        self.outage.iter_mut().for_each(Outage::doubt);
        self.watch.iter_mut().for_each(Watch::start_over);
    }
}

fn check(reply: Reply) -> Result<Reply, Failure> {
    let is_sound = match &reply {
        Reply::Mark(mark) => (0..=MAX_MARK.into()).contains(mark),
        Reply::Sight(Sight { marks, .. }) => {
            !marks.is_empty() && marks.iter().all(|&mark| mark <= MAX_MARK)
        }
    };
    if is_sound { Ok(reply) } else { Err(Failure::nonsense()) }
}

pub(crate) fn no_answer(waited_ms: u64) -> Error {
    err!(
        StoreUnavailable,
        "the store granted nothing within {waited_ms} ms; check that it is up, or raise {}",
        Name("timeout_ms")
    )
    .with(Figure::TimeoutMs, waited_ms)
}

pub(super) fn unsettled() -> Error {
    err!(
        StoreUnavailable,
        "the store does not keep what is written to it, or its history keeps changing; check \
         that all its hosts are one database"
    )
}

fn replaced() -> Error {
    err!(
        StoreRegressed,
        "the store was deleted or replaced while this generator was using it; restore it or repair \
         it with tickmint store advance, then make a new generator"
    )
}

pub(crate) fn mismatch(settings: &Reservation, found: u64) -> Error {
    err!(
        ConfigMismatch,
        "this name was first used with another layout, epoch, template, key or segment table ({} is \
         {found}, not {}); use the same settings, or another name for another column",
        settings.key,
        settings.count
    )
}
