//! The reservation state machine: tickets, deadlines and retries.
//!
//! Only the answer to a ticket that is still open grants anything. A request that failed or timed
//! out may well have moved the mark, but that only leaves a gap.

use alloc::vec::Vec;

use crate::{
    Error, MAX_MARK, Reservation, Stats, err,
    issuer::{Answer, Ask, Issuer},
};

/// Requests that may be open at once, each on a key of its own.
const MAX_FLIGHTS: usize = 4;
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

pub(crate) struct Flight {
    pub ask: Ask,
    ticket: u64,
    sent_ms: u64,
    timeout_ms: u64,
}

pub(crate) struct Refill {
    /// Writes the fingerprint of the settings if there is none, and reads it otherwise.
    settings: Reservation,
    pub verified: bool,
    /// Why this generator will never issue again.
    pub stopped: Option<Error>,
    /// The latest failure, until the store next answers.
    pub failure: Option<Failure>,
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
    pub fn new(settings: Reservation, timeout_ms: u64, random: fastrand::Rng) -> Self {
        Self {
            settings,
            verified: false,
            stopped: None,
            failure: None,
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
        let Some(last_call_ms) = self.last_call_ms else { return Poll::Idle };
        let healthy = self.verified && self.failure.is_none();
        if self.stopped.is_some() || self.flights.len() >= if healthy { MAX_FLIGHTS } else { 1 } {
            return Poll::Idle;
        }
        if self.failure.is_some() {
            if mono_ms > last_call_ms + RETRY_FOR_MS {
                return Poll::Idle;
            }
            if mono_ms < self.retry_at_ms {
                return Poll::Later(self.retry_at_ms - mono_ms);
            }
        }
        let due = if self.verified { issuer.ask(name, &self.flights, mono_ms) } else { None };
        let ask = match due {
            Some(ask) => ask,
            None if healthy => return Poll::Idle,
            // The settings also serve to see whether a failing store is back.
            None => Ask {
                reservation: self.settings.clone(),
                known: if self.verified { self.settings.count } else { 0 },
                tag: Vec::new(),
            },
        };
        self.last_ticket += 1;
        let (ticket, timeout_ms) = (self.last_ticket, self.patience_ms);
        let reservation = ask.reservation.clone();
        self.flights.push(Flight { ask, ticket, sent_ms: mono_ms, timeout_ms });
        Poll::Send(Request { ticket, reservation, timeout_ms })
    }

    pub fn answer(
        &mut self,
        issuer: &mut dyn Issuer,
        ticket: u64,
        result: Result<i128, Failure>,
        mono_ms: u64,
        stats: &mut Stats,
    ) {
        let Some(index) = self.flights.iter().position(|flight| flight.ticket == ticket) else {
            return;
        };
        let Flight { ask, sent_ms, .. } = self.flights.swap_remove(index);
        let old = match result.map(u64::try_from) {
            Ok(Ok(old @ ..=MAX_MARK)) => old,
            Ok(_) => return self.fail(Failure::nonsense(), mono_ms, stats),
            Err(failure) => return self.fail(failure, mono_ms, stats),
        };
        let latency_ms = mono_ms.saturating_sub(sent_ms);
        stats.reservations += 1;
        stats.reservation_ms += latency_ms;
        (self.failure, self.backoff_ms) = (None, FIRST_RETRY_MS);
        if latency_ms < self.timeout_ms {
            self.patience_ms = self.timeout_ms;
        }
        let Ask { reservation, known, tag } = ask;
        let key = &reservation.key;
        if old < known {
            self.stopped = Some(err!(
                StoreRegressed,
                "the store's mark for {key} went back from {known} to {old}, so it has lost \
                 writes and could grant values twice; raise its marks above every issued value, \
                 then restart"
            ));
        } else if *key != self.settings.key {
            let grant = reservation.grant(old);
            let mark = grant.as_ref().map_or(old, |grant| grant.end);
            issuer.answer(Answer { tag: &tag, grant, mark, latency_ms });
        } else if old == 0 || old == reservation.count {
            self.verified = true;
        } else {
            self.stopped = Some(err!(
                ConfigMismatch,
                "this name was first used with another layout, epoch or template ({key} is \
                 {old}, not {}); use the same settings, or another name for another column",
                reservation.count
            ));
        }
    }

    /// Closes the tickets that are overdue.
    pub fn expire(&mut self, mono_ms: u64, stats: &mut Stats) {
        let overdue = |flight: &Flight| mono_ms > flight.sent_ms + flight.timeout_ms;
        while let Some(index) = self.flights.iter().position(overdue) {
            let waited_ms = self.flights.swap_remove(index).timeout_ms;
            self.patience_ms = (waited_ms * 2).min(MAX_PATIENCE_MS).max(self.timeout_ms);
            self.fail(Failure::Passing(no_answer(waited_ms)), mono_ms, stats);
        }
    }

    fn fail(&mut self, failure: Failure, mono_ms: u64, stats: &mut Stats) {
        stats.reservation_failures += 1;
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
