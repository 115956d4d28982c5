//! A built-in store behind the rules of a service: what `tickmint serve` gives its clients.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

pub use tickmint_core::gate::{Limits, Outcome, Query};
use tickmint_core::{
    Error, Health, Layout, Reservation, Result, Seam, Sight, StoreLocation,
    admin::Marks,
    err,
    gate::{self, Gate, Lock, Visit},
};

pub use crate::stores::wire::{PATH, read_request, write_reply};
use crate::{
    fork,
    random::random,
    stores::{self, Backend, plain},
};

/// A call that times out costs the store's connection. So each gets this long, or a client in a
/// hurry could take the connections from the others.
const MIN_TIMEOUT: Duration = Duration::from_secs(1);

/// The limits of one token, and what it has used of them.
pub type Access = gate::Access<Mutexes>;

/// The locks of a [`Gateway`].
pub struct Mutexes;

impl Lock for Mutexes {
    type Of<T> = Mutex<T>;

    fn new<T>(value: T) -> Mutex<T> {
        Mutex::new(value)
    }

    fn with<T, R>(lock: &Mutex<T>, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut fork::lock(lock))
    }
}

/// Serves the clients of one store. Its methods block, and many threads may call them at once.
pub struct Gateway {
    store: Arc<dyn Backend>,
    gate: Gate<Mutexes>,
    started: Instant,
}

impl Gateway {
    /// Connects to nothing. There is none for a store in memory, which each instance would have to
    /// itself. Ticks are checked for the presets and for `layouts`.
    pub fn new(location: &StoreLocation, layouts: Vec<Layout>) -> Result<Option<Self>> {
        let gateway = |store| Self { store, gate: Gate::new(layouts), started: Instant::now() };
        Ok(stores::built_in(location)?.map(gateway))
    }

    fn visit<T>(&self, deadline: Instant, work: impl FnOnce(Visit<'_>) -> T) -> T {
        let store = &Until(&*self.store, deadline);
        let mono_ms = &|| self.started.elapsed().as_millis() as u64;
        work(Visit { store, mono_ms, random: random() })
    }

    /// Checks that the store answers, and records any seam that it shows.
    pub fn settle(&self, deadline: Instant) -> Result<()> {
        self.visit(deadline, |visit| self.gate.settle(visit))
    }

    /// Serves one request. It fails as a whole only if the store is unavailable.
    pub fn serve(
        &self,
        access: &Access,
        queries: Vec<Query>,
        deadline: Instant,
    ) -> Result<Vec<Outcome>> {
        self.visit(deadline, |visit| self.gate.serve(visit, access, queries))
    }

    /// The health of a store whose latest probe ended in `failure`, if any.
    pub fn health(&self, failure: Option<&Error>) -> Health {
        self.gate.health(failure)
    }

    /// The latest seam that it knows of.
    pub fn seam(&self) -> Seam {
        self.gate.seam()
    }
}

/// A store on which nothing is begun after a deadline.
struct Until<'a>(&'a dyn Backend, Instant);

impl Until<'_> {
    fn timeout(&self) -> Result<Duration> {
        let left = self.1.checked_duration_since(Instant::now());
        let left = left.ok_or_else(|| err!(StoreUnavailable, "the request's time has run out"))?;
        Ok(left.max(MIN_TIMEOUT))
    }
}

impl Marks for Until<'_> {
    fn reserve(&self, reservation: &Reservation) -> Result<u64> {
        plain(self.0.reserve(reservation, self.timeout()?))
    }

    fn reserve_all(&self, reservations: &[Reservation]) -> Vec<Result<u64>> {
        let together: Vec<_> = reservations.iter().collect();
        if together.len() == 1 || together.iter().any(|each| self.0.goes_alone(each)) {
            return reservations.iter().map(|each| self.reserve(each)).collect();
        }
        match self.timeout().and_then(|timeout| plain(self.0.reserve_all(&together, timeout))) {
            Ok(marks) => marks.into_iter().map(plain).collect(),
            Err(error) => vec![Err(error); together.len()],
        }
    }

    fn look(&self, keys: &[String]) -> Result<Sight> {
        plain(self.0.look(keys, self.timeout()?))
    }

    fn list(&self, prefix: &str) -> Result<Vec<(String, u64)>> {
        plain(self.0.list(prefix, self.timeout()?))
    }

    fn delete(&self, keys: &[String]) -> Result<()> {
        plain(self.0.delete(keys, self.timeout()?))
    }

    fn segment_table(&self) -> Option<&str> {
        self.0.segment_table()
    }
}
