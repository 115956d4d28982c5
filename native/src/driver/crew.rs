//! The threads that call stores for all the generators of a process.
//!
//! Each store has a [`Queue`], and the queues take turns. Threads start when there is work and end
//! soon after. One that is held up stops counting, so that a store which hangs starves no other.

use std::{
    collections::{HashMap, VecDeque},
    io,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    task::Wake,
    thread::{self, ThreadId},
    time::{Duration, Instant},
};

use super::{
    agenda::TIMER,
    host,
    queue::{Outcome, Queue, Terms},
};
use crate::{
    fork::{self, Resumes},
    stores::Sharing,
};

const MAX_THREADS: usize = 24;
/// A thread that has been at one piece of work for this long is held up.
const HELD_UP: Duration = Duration::from_secs(1);
/// How long a thread waits for more work. Starting one costs a caller some 30 µs.
const LINGER: Duration = Duration::from_secs(1);
/// How often work that waits is checked on, since the calls ahead of it may never return.
const CHECK: Duration = Duration::from_millis(50);

/// What a crew does.
pub(super) trait Work: Send + Sized + 'static {
    /// Dropping this may run the host's code, which the store's next call must not wait for.
    type Rest;

    fn serve(batch: Vec<Self>) -> (Outcome, Self::Rest);
}

pub(super) struct Crew<W> {
    state: Mutex<State<W>>,
    called: Condvar,
}

struct State<W> {
    /// By [`Sharing::key`], each with whether it is among the `ready`.
    queues: HashMap<Arc<str>, (Queue<W>, bool)>,
    /// The queues that may start a call, in the order of their turns.
    ready: VecDeque<Arc<str>>,
    idle: usize,
    /// The other threads, and since when each has been at its work.
    working: Vec<(ThreadId, Instant)>,
    /// A resumed snapshot may have lost its threads, and so goes on with the next shift. Threads of
    /// an earlier one end without counting themselves out.
    shift: u64,
    resumes: Resumes,
    is_check_due: bool,
}

impl<W> Default for Crew<W> {
    fn default() -> Self {
        let (queues, ready, idle, working, shift, resumes, is_check_due) = Default::default();
        let state = State { queues, ready, idle, working, shift, resumes, is_check_due };
        Self { state: Mutex::new(state), called: Condvar::new() }
    }
}

impl<W> State<W> {
    /// Gives a queue a turn if it can use one.
    fn review(&mut self, key: &Arc<str>, now: Instant) {
        match self.queues.get_mut(key) {
            Some((_, true)) | None => {}
            Some((queue, _)) if queue.is_unused() => drop(self.queues.remove(key)),
            Some((queue, is_ready)) => {
                *is_ready = queue.may_start(now);
                self.ready.extend(is_ready.then(|| key.clone()));
            }
        }
    }

    fn has_room(&self, now: Instant) -> bool {
        let moving = self.working.iter().filter(|(_, since)| now < *since + HELD_UP);
        self.idle + moving.count() < MAX_THREADS
    }
}

impl<W: Work> Crew<W> {
    /// Queues work for a store. Fails if no thread can do it. `work` must hold nothing of the host's.
    pub fn submit(&'static self, store: &Sharing, work: W, terms: Terms) -> io::Result<()> {
        let (mut state, now) = (fork::lock(&self.state), Instant::now());
        if state.resumes.has_happened() {
            (state.shift, state.idle, state.is_check_due) = (state.shift + 1, 0, false);
            state.working.clear();
            state.queues.values_mut().for_each(|(queue, _)| queue.forget_calls());
            self.called.notify_all();
        }
        if state.idle == 0 && state.working.is_empty() {
            self.hire(&mut state)?;
        }
        let new = || (Queue::new(store.clone(), now), false);
        let (queue, _) = state.queues.entry(store.key.clone()).or_insert_with(new);
        if queue.is_clogged() {
            return Err(io::Error::other("its earlier calls have not returned"));
        }
        queue.push(work, terms);
        state.review(&store.key, now);
        self.call_for_help(&mut state, now);
        self.check_later(&mut state, now);
        Ok(())
    }

    /// For how long a store has been asked without answering.
    pub fn silence(&self, store: &Sharing) -> Duration {
        let state = fork::lock(&self.state);
        let queue = state.queues.get(&store.key);
        queue.map_or(Duration::ZERO, |(queue, _)| queue.silence(Instant::now()))
    }

    /// Gets one more thread going if a queue is ready. That thread does the same in its turn.
    fn call_for_help(&'static self, state: &mut State<W>, now: Instant) {
        if state.ready.is_empty() {
            return;
        }
        if state.idle > 0 {
            self.called.notify_one();
        } else if state.has_room(now) {
            // The threads that there are will get to the work.
            let _ = self.hire(state);
        }
    }

    fn hire(&'static self, state: &mut State<W>) -> io::Result<()> {
        let shift = state.shift;
        thread::Builder::new().name("tickmint-refill".into()).spawn(move || self.run(shift))?;
        state.idle += 1;
        Ok(())
    }

    fn check_later(&'static self, state: &mut State<W>, now: Instant) {
        if !state.is_check_due {
            state.is_check_due = TIMER.add(now + CHECK, Arc::new(Check(self)).into()).is_ok();
        }
    }

    fn run(&'static self, shift: u64) {
        let (mut state, mut has_lingered) = (fork::lock(&self.state), false);
        while state.shift == shift {
            if let Some(key) = state.ready.pop_front() {
                (state, has_lingered) = (self.take_turn(state, &key), false);
                continue;
            }
            // Threads that were held up and have come back may be too many.
            state.idle -= 1;
            if has_lingered || !state.has_room(Instant::now()) {
                return;
            }
            state.idle += 1;
            let woken = self.called.wait_timeout(state, LINGER);
            let (locked, wait) = woken.unwrap_or_else(PoisonError::into_inner);
            (state, has_lingered) = (locked, wait.timed_out());
        }
    }

    /// Makes the next call of a queue, with no lock held meanwhile.
    fn take_turn(
        &'static self,
        mut state: MutexGuard<'static, State<W>>,
        key: &Arc<str>,
    ) -> MutexGuard<'static, State<W>> {
        let (this, shift, now) = (thread::current().id(), state.shift, Instant::now());
        let started = state.queues.get_mut(key).and_then(|(queue, is_ready)| {
            *is_ready = false;
            queue.start(now)
        });
        state.review(key, now);
        let Some((call, batch)) = started else { return state };
        state.idle -= 1;
        state.working.push((this, now));
        self.call_for_help(&mut state, now);
        drop(state);

        let served = host::guard(|| W::serve(batch));
        let outcome = served.as_ref().map_or(Outcome::Failed, |(outcome, _)| *outcome);
        let (mut state, now) = (fork::lock(&self.state), Instant::now());
        if let Some((queue, _)) = state.queues.get_mut(key) {
            queue.finish(call, outcome, now);
        }
        state.review(key, now);
        self.call_for_help(&mut state, now);
        drop(state);

        _ = host::guard(|| drop(served));
        let mut state = fork::lock(&self.state);
        state.working.retain(|(thread, _)| *thread != this);
        state.idle += usize::from(state.shift == shift);
        state
    }
}

/// Starts the calls that the passing of time alone has allowed.
struct Check<W: 'static>(&'static Crew<W>);

impl<W: Work> Wake for Check<W> {
    fn wake(self: Arc<Self>) {
        let (crew, now) = (self.0, Instant::now());
        let mut state = fork::lock(&crew.state);
        let stuck = state.queues.iter().filter(|(_, (queue, ready))| !ready && queue.has_waiting());
        let stuck: Vec<_> = stuck.map(|(key, _)| key.clone()).collect();
        stuck.iter().for_each(|key| state.review(key, now));
        crew.call_for_help(&mut state, now);
        state.is_check_due = false;
        if !stuck.is_empty() || !state.ready.is_empty() {
            crew.check_later(&mut state, now);
        }
    }
}
