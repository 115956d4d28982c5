//! Calling wakers at given times, from a thread that runs only while there are any.

use std::{
    collections::BTreeMap,
    io,
    sync::{Condvar, Mutex, PoisonError},
    task::Waker,
    thread,
    time::{Duration, Instant},
};

use super::host;
use crate::fork::{self, PerProcess, Resumes};

/// How long the thread stays for another waker. One call often has several pauses in a row.
const LINGER: Duration = Duration::from_millis(100);

/// The process's timer for renewals and retries. Its wakers run no code of the host's.
pub(super) static TIMER: Agenda = Agenda::new("tickmint-timer");
/// The callers that wait without blocking. Their wakers may have to wait for the host's locks.
pub(super) static SLEEPERS: Agenda = Agenda::new("tickmint-wake");

pub(super) struct Agenda {
    thread_name: &'static str,
    process: PerProcess<(Mutex<State>, Condvar)>,
}

/// Stands for one waker.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry {
    pub due: Instant,
    number: u64,
}

#[derive(Default)]
struct State {
    wakers: BTreeMap<Entry, Waker>,
    /// The latest number that an entry or a thread was given.
    last_number: u64,
    /// The thread that is counted on. Any other ends.
    thread: Option<u64>,
    resumes: Resumes,
}

impl Agenda {
    const fn new(thread_name: &'static str) -> Self {
        Self { thread_name, process: PerProcess::new() }
    }

    /// Has `waker` called at `due`, with no lock held. If no thread can be started for that, it is
    /// handed back, since dropping it may run the host's code.
    pub fn add(&'static self, due: Instant, waker: Waker) -> Result<Entry, (io::Error, Waker)> {
        let (state, changed) = self.process.get();
        let mut state = fork::lock(state);
        if let Err(reason) = self.start(&mut state) {
            return Err((reason, waker));
        }
        if state.wakers.first_key_value().is_none_or(|(first, _)| due < first.due) {
            changed.notify_all();
        }
        state.last_number += 1;
        let entry = Entry { due, number: state.last_number };
        state.wakers.insert(entry, waker);
        Ok(entry)
    }

    /// Has those of `entries` that are still to come called at once.
    pub fn hasten(&'static self, entries: impl Iterator<Item = Entry>) {
        let ((state, changed), now) = (self.process.get(), Instant::now());
        let mut state = fork::lock(state);
        for entry in entries.filter(|entry| entry.due > now) {
            let waker = state.wakers.remove(&entry);
            state.wakers.extend(waker.map(|waker| (Entry { due: now, ..entry }, waker)));
        }
        changed.notify_all();
    }

    /// Takes a waker out, unless it has been called.
    pub fn remove(&'static self, entry: Entry) -> Option<Waker> {
        let (state, changed) = self.process.get();
        let mut state = fork::lock(state);
        let waker = state.wakers.remove(&entry);
        if state.wakers.is_empty() {
            changed.notify_all();
        }
        waker
    }

    fn start(&'static self, state: &mut State) -> io::Result<()> {
        // A snapshot may have been resumed without the thread.
        if state.resumes.has_happened() || state.thread.is_none() {
            state.last_number += 1;
            state.thread = None;
            let number = state.last_number;
            thread::Builder::new().name(self.thread_name.into()).spawn(move || self.run(number))?;
            state.thread = Some(number);
            self.process.get().1.notify_all();
        }
        Ok(())
    }

    fn run(&'static self, number: u64) {
        let (lock, changed) = self.process.get();
        let (mut state, mut has_lingered) = (fork::lock(lock), false);
        while state.thread == Some(number) {
            let now = Instant::now();
            match state.wakers.first_entry() {
                Some(first) if first.key().due <= now => {
                    let waker = first.remove();
                    drop(state);
                    // A waker that panics must not keep the others asleep.
                    _ = host::guard(|| waker.wake());
                    (state, has_lingered) = (fork::lock(lock), false);
                }
                None if has_lingered => state.thread = None,
                first => {
                    let time = first.map(|first| first.key().due - now);
                    let woken = changed.wait_timeout(state, time.unwrap_or(LINGER));
                    let (locked, wait) = woken.unwrap_or_else(PoisonError::into_inner);
                    (state, has_lingered) = (locked, time.is_none() && wait.timed_out());
                }
            }
        }
    }
}
