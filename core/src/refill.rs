//! The reservation state machine: tickets, deadlines, retries and the alarm.
//!
//! Only the answer to a ticket that is still open grants anything. A request that failed or timed
//! out may well have moved the mark, but that only leaves a gap.
//!
//! A grant is used only after the alarm has been read behind it. Whoever prunes or repairs a store
//! raises a fence and moves the alarm's mark first, so no grant on a deleted key slips through.

use alloc::{string::String, vec::Vec};

use crate::{
    Error, MAX_MARK, Reservation, err,
    issuer::{Answer, Ask, Issuer},
    keys,
    meter::Meter,
};

/// Requests that may be open at once, each on a key of its own.
const MAX_FLIGHTS: usize = 16;
const FIRST_RETRY_MS: u64 = 20;
const MAX_RETRY_MS: u64 = 1000;
/// Retries stop this long after the last call, so that an idle generator makes no store calls.
const RETRY_FOR_MS: u64 = 30_000;
/// How far the patience for one request grows when `timeout_ms` is shorter than the store needs.
const MAX_PATIENCE_MS: u64 = 5000;

/// A reservation for the driver to send.
#[derive(Debug)]
pub struct Request {
    /// Goes back to [`Generator::answer`](crate::Generator::answer).
    pub ticket: u64,
    /// The arguments of `reserve`.
    pub reservation: Reservation,
    /// After this long the answer is ignored.
    pub timeout_ms: u64,
}

/// What [`Generator::poll_request`](crate::Generator::poll_request) has for the driver.
#[derive(Debug)]
pub enum Poll {
    /// Send this, and poll again.
    Send(Request),
    /// A retry is due in this many milliseconds. A driver with no timers may leave it to the
    /// next call.
    Later(u64),
    /// Nothing until the next `take` or `answer`.
    Idle,
}

/// Why a store gave no mark.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It may pass. Dry callers wait on, and get the error only at their deadline.
    Passing(Error),
    /// Someone has to act. Dry callers get the error at once.
    Lasting(Error),
}

impl Failure {
    /// A host store threw. `error` is `callback_failed`, with the cause.
    pub fn thrown(error: Error) -> Self {
        Self::Passing(error.with_retryable(true))
    }

    /// A host store returned something other than a mark.
    pub fn nonsense() -> Self {
        Self::Lasting(err!(
            CallbackFailed,
            "the store's reserve must return the mark as it was before, \
             a whole number from 0 to 2^63-1"
        ))
    }

    /// The error itself.
    pub fn error(&self) -> &Error {
        let (Self::Passing(error) | Self::Lasting(error)) = self;
        error
    }
}

/// A reservation, and the reads that confirm it.
pub(crate) struct Flight {
    pub ask: Ask,
    /// The old mark, then the alarm, then each fence if the alarm had moved.
    marks: Vec<u64>,
    /// The alarm's mark was at least this when the flight began.
    alarm: u64,
    started_ms: u64,
    /// The request that is open, unless the next is still to be sent.
    open: Option<Open>,
}

#[derive(Clone, Copy)]
struct Open {
    ticket: u64,
    sent_ms: u64,
    timeout_ms: u64,
}

pub(crate) struct Refill {
    settings: Reservation,
    /// The keys of the fences that concern this generator.
    fences: Vec<String>,
    /// The alarm's mark when those were last read.
    alarm: u64,
    /// Whether this generator has found lost writes, and has yet to raise the alarm.
    pub raising: bool,
    pub verified: bool,
    /// Why this generator will never issue again.
    pub stopped: Option<Error>,
    /// The latest failure, until a reservation next succeeds.
    pub failure: Option<Failure>,
    /// Whether a request has hung since one last succeeded. The store may still be at work on it,
    /// so retries keep to one key, where they queue and give up instead of piling up.
    hung: bool,
    flights: Vec<Flight>,
    last_ticket: u64,
    timeout_ms: u64,
    patience_ms: u64,
    backoff_ms: u64,
    retry_at_ms: u64,
    pub last_call_ms: Option<u64>,
    random: fastrand::Rng,
}

impl Refill {
    pub fn new(
        settings: Reservation,
        fences: Vec<String>,
        timeout_ms: u64,
        random: fastrand::Rng,
    ) -> Self {
        Self {
            settings,
            fences,
            alarm: 0,
            raising: false,
            verified: false,
            stopped: None,
            failure: None,
            hung: false,
            flights: Vec::new(),
            last_ticket: 0,
            timeout_ms,
            patience_ms: timeout_ms,
            backoff_ms: FIRST_RETRY_MS,
            retry_at_ms: 0,
            last_call_ms: None,
            random,
        }
    }

    pub fn poll(&mut self, issuer: &mut dyn Issuer, name: &str, mono_ms: u64) -> Poll {
        let index = match self.flights.iter().position(|flight| flight.open.is_none()) {
            Some(index) => index,
            None => match self.next_ask(issuer, name, mono_ms) {
                Ok(ask) => {
                    let (marks, alarm) = (Vec::new(), self.alarm);
                    self.flights.push(Flight {
                        ask,
                        marks,
                        alarm,
                        started_ms: mono_ms,
                        open: None,
                    });
                    self.flights.len() - 1
                }
                Err(nothing) => return nothing,
            },
        };
        self.last_ticket += 1;
        let (ticket, timeout_ms, flight) =
            (self.last_ticket, self.patience_ms, &mut self.flights[index]);
        flight.open = Some(Open { ticket, sent_ms: mono_ms, timeout_ms });
        let reservation = match flight.marks.len() {
            0 => flight.ask.reservation.clone(),
            1 => Reservation::read(keys::ALARM),
            read => Reservation::read(&self.fences[read - 2]),
        };
        Poll::Send(Request { ticket, reservation, timeout_ms })
    }

    fn next_ask(&mut self, issuer: &mut dyn Issuer, name: &str, mono_ms: u64) -> Result<Ask, Poll> {
        let last_call_ms = self.last_call_ms.ok_or(Poll::Idle)?;
        let healthy = self.verified && self.failure.is_none() && !self.raising;
        let most = if healthy { MAX_FLIGHTS } else { 1 };
        if (self.stopped.is_some() && !self.raising) || self.flights.len() >= most {
            return Err(Poll::Idle);
        }
        if self.failure.is_some() {
            if mono_ms > last_call_ms + RETRY_FOR_MS {
                return Err(Poll::Idle);
            }
            if mono_ms < self.retry_at_ms {
                return Err(Poll::Later(self.retry_at_ms - mono_ms));
            }
        }
        let own = |reservation, known| Ok(Ask { reservation, known, tag: Vec::new() });
        if self.raising {
            return own(keys::raise_alarm(self.alarm), 0);
        }
        match if self.verified && !self.hung {
            issuer.ask(name, &self.flights, mono_ms)
        } else {
            None
        } {
            Some(ask) => Ok(ask),
            None if healthy => Err(Poll::Idle),
            // The settings also serve to see whether a failing store is back. They are written
            // again if a repair has left them out.
            None => own(self.settings.clone(), 0),
        }
    }

    pub fn answer(
        &mut self,
        issuer: &mut dyn Issuer,
        ticket: u64,
        result: Result<i128, Failure>,
        mono_ms: u64,
        meter: &mut Meter,
    ) {
        let is_open = |flight: &Flight| flight.open.is_some_and(|open| open.ticket == ticket);
        let Some(index) = self.flights.iter().position(is_open) else { return };
        let mut flight = self.flights.swap_remove(index);
        match result.map(u64::try_from) {
            Ok(Ok(mark @ ..=MAX_MARK)) => flight.marks.push(mark),
            Ok(_) => return self.fail(Failure::nonsense(), mono_ms, meter),
            Err(failure) => {
                self.hung |= flight
                    .open
                    .is_some_and(|open| mono_ms > open.sent_ms + open.timeout_ms * 3 / 4);
                return self.fail(failure, mono_ms, meter);
            }
        }
        let (old, Ask { reservation, known, tag }) = (flight.marks[0], &flight.ask);
        let grant = reservation.grant(old);
        match flight.marks[1..] {
            [] if self.raising => {
                // An even mark above ours is a fence raised meanwhile; try again from there.
                (self.raising, self.alarm) = (grant.is_none() && old % 2 == 0, old);
                return;
            }
            [] if grant.is_none() && old >= *known && self.verified => {}
            [alarm] if alarm % 2 == 1 => return self.stop(alarmed()),
            [alarm] if alarm < flight.alarm => return self.raise(keys::ALARM, flight.alarm, alarm),
            [alarm] if alarm <= self.alarm => {}
            [alarm, ref fences @ ..] if fences.len() == self.fences.len() => {
                if let Err(error) = issuer.fence(fences) {
                    return self.stop(error);
                }
                self.alarm = self.alarm.max(alarm);
            }
            _ => return self.flights.push(Flight { open: None, ..flight }),
        }
        let latency_ms = mono_ms.saturating_sub(flight.started_ms);
        meter.store_answered(latency_ms);
        (self.failure, self.hung, self.backoff_ms) = (None, false, FIRST_RETRY_MS);
        if latency_ms < self.timeout_ms {
            self.patience_ms = self.timeout_ms;
        }
        let key = &reservation.key;
        if *key == self.settings.key {
            self.verified = old == 0 || old == reservation.count;
            if !self.verified {
                self.stop(mismatch(reservation, old));
            }
        } else if old < *known && !issuer.is_fenced(tag, known - 1) {
            self.raise(key, *known, old);
        } else if grant.as_ref().is_none_or(|grant| !issuer.is_fenced(tag, grant.start)) {
            let mark = grant.as_ref().map_or(old, |grant| grant.end);
            issuer.answer(Answer { tag, grant, mark, latency_ms, mono_ms }, meter);
        }
    }

    pub fn stop(&mut self, error: Error) {
        (self.stopped, self.raising) = (Some(error), false);
        self.forget();
    }

    fn raise(&mut self, key: &str, known: u64, found: u64) {
        self.stop(err!(
            StoreRegressed,
            "the store's mark for {key} went back from {known} to {found}, so it has lost writes \
             and could grant values twice; repair it with tickmint store advance, then restart"
        ));
        (self.raising, self.failure) = (true, None);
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
            self.flights.swap_remove(index);
            self.hung = true;
            self.patience_ms = (open.timeout_ms * 2).min(MAX_PATIENCE_MS).max(self.timeout_ms);
            self.fail(Failure::Passing(no_answer(open.timeout_ms)), mono_ms, meter);
        }
    }

    fn fail(&mut self, failure: Failure, mono_ms: u64, meter: &mut Meter) {
        meter.store_failed(failure.error(), mono_ms);
        self.failure = Some(failure);
        self.retry_at_ms = mono_ms + self.random.u64(self.backoff_ms / 2..=self.backoff_ms);
        self.backoff_ms = (self.backoff_ms * 2).min(MAX_RETRY_MS);
    }

    pub fn retry_now(&mut self) {
        self.retry_at_ms = 0;
    }

    /// Closes every ticket: a copy of this process may get the same answers.
    pub fn forget(&mut self) {
        self.flights.clear();
    }
}

pub(crate) fn no_answer(waited_ms: u64) -> Error {
    err!(
        StoreUnavailable,
        "the store granted nothing within {waited_ms} ms; check that it is up, or raise timeout_ms"
    )
}

fn alarmed() -> Error {
    err!(
        StoreRegressed,
        "the store is marked as having lost writes, and could grant values twice; repair it with \
         tickmint store advance, then restart"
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
