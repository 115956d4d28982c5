//! Handing a generator's requests to the process's crew, and polling it again when it asks for that.
//!
//! Neither the queues nor the timer keep a generator alive.

use std::{
    io,
    sync::{Arc, Weak},
    task::Wake,
    time::{Duration, Instant},
};

use tickmint_core::{Error, Failure, FileJob, Now, Operation, Poll, Request, err};

use super::{
    agenda::TIMER,
    crew::Crew,
    jobs::{Job, Task},
    queue::{Company, Terms},
    shared::{Locked, Shared, State},
};
use crate::{
    fork::{self, PerProcess},
    random::random,
    stores::{Main, Sharing},
};

static CREW: PerProcess<Crew<Job>> = PerProcess::new();

/// A poll, or work on a fallback file, that takes longer than this is taken to hang.
const PATIENCE: Duration = Duration::from_secs(5);

impl Shared {
    /// Queues the work that is due, and sets the timer for what is not due yet.
    pub fn refill(self: &Arc<Self>, state: &mut State, mono_ms: u64) {
        let Some(store) = &self.store else { return };
        self.excuse_queueing(state, mono_ms);
        let later_ms = loop {
            if let Some(job) = state.generator.poll_file(mono_ms) {
                self.queue_file_job(state, job, mono_ms);
                continue;
            }
            match state.generator.poll_request(mono_ms) {
                Poll::Send(request) => self.queue(state, &store.main, request, mono_ms),
                Poll::Later(ms) => break Some(ms),
                Poll::Idle => break None,
            }
        };
        self.poll_at(state, later_ms.map(|ms| mono_ms + ms), mono_ms);
    }

    /// Keeps requests from timing out in the queue while the store is answering others. This has to
    /// come before anything that lets the generator close overdue tickets.
    #[inline]
    pub fn excuse_queueing(&self, state: &mut State, mono_ms: u64) {
        if !state.queued.is_empty() && state.excused_ms != mono_ms {
            let silent_ms = CREW.get().silence(self.sharing()).as_millis() as u64;
            let since_ms = mono_ms.saturating_sub(silent_ms);
            state.queued.retain(|request| state.generator.postpone(request.ticket, since_ms));
            state.excused_ms = mono_ms;
        }
    }

    fn queue(self: &Arc<Self>, state: &mut State, store: &Main, request: Request, mono_ms: u64) {
        let is_look = |request: &Request| matches!(request.operation, Operation::Look(_));
        let (task, company) = match (&request.operation, store) {
            (Operation::Look(_), _) if state.queued.iter().any(is_look) => {
                return state.queued.push(request);
            }
            (Operation::Look(_), _) => (Task::Look, Company::Looks),
            (Operation::Reserve(each), Main::BuiltIn(store)) if store.goes_alone(each) => {
                (Task::Reserve(request.ticket), Company::Nothing)
            }
            (Operation::Reserve(_), _) => (Task::Reserve(request.ticket), Company::Reservations),
        };
        // A look finishes what the generator's earlier turns began, so it does not wait for its others.
        let rank = if is_look(&request) { 0 } else { state.queued.len() };
        let terms = Terms { company, rank, timeout: Duration::from_millis(request.timeout_ms) };
        let job = Job { generator: Arc::downgrade(self), task };
        match CREW.get().submit(self.sharing(), job, terms) {
            Ok(()) => state.queued.push(request),
            Err(reason) => {
                let failure = Failure::Passing(no_thread(&reason));
                state.generator.answer(request.ticket, Err(failure), mono_ms);
            }
        }
    }

    /// A fallback file has a queue of its own, since it is needed when the store hangs.
    fn queue_file_job(self: &Arc<Self>, state: &mut State, job: FileJob, mono_ms: u64) {
        let path = state.generator.config().fallback().unwrap_or_default();
        let file = Sharing { key: format!("fallback {path}").into(), calls: 1, batch: 1 };
        let (generator, job) = (Arc::downgrade(self), Arc::new(job));
        let terms = Terms { company: Company::Nothing, rank: 0, timeout: PATIENCE };
        let work = Job { generator, task: Task::File(job.clone()) };
        if let Err(reason) = CREW.get().submit(&file, work, terms) {
            state.generator.answer_file(&job, Err(no_thread(&reason)), mono_ms);
        }
    }

    /// Sets the timer, or clears it. One that goes off sooner is left alone, since that poll sets it again.
    fn poll_at(self: &Arc<Self>, state: &mut State, due_ms: Option<u64>, mono_ms: u64) {
        let set_ms = state.timer.map(|(_, set_ms)| set_ms);
        if set_ms.zip(due_ms).is_some_and(|(set_ms, due_ms)| mono_ms < set_ms && set_ms <= due_ms) {
            return;
        }
        state.clear_timer();
        if let Some(due_ms) = due_ms {
            let due = Instant::now() + Duration::from_millis(due_ms - mono_ms);
            // With no thread for the timer, the poll is left to the next call.
            let entry = TIMER.add(due, Arc::new(Reminder(Arc::downgrade(self))).into());
            state.timer = entry.ok().map(|entry| (entry, due_ms));
        }
    }

    /// Drops the stock if the process may be a resumed snapshot. `now` is the system's time.
    #[inline]
    pub fn check_resumed(&self, state: &mut Locked<'_>, now: Now) {
        if state.generator.check_resumed(now, random) {
            // Setting the timer anew starts its thread, which the snapshot may be without.
            state.clear_timer();
            state.queued.clear();
            state.wake_callers();
        }
    }

    /// Closes the generator, and gives store calls that are under way `patience` to finish.
    pub fn close(&self, patience: Duration) {
        let mut state = self.lock();
        state.generator.close();
        state.clear_timer();
        state.queued.clear();
        state.wake_callers();
        drop(state);
        let state = fork::lock(&self.state);
        drop(self.answered.wait_timeout_while(state, patience, |state| state.busy > 0));
    }
}

fn no_thread(reason: &io::Error) -> Error {
    err!(StoreUnavailable, "no thread can call the store: {reason}")
}

/// Leaves a poll to the crew, since it may log, and the timer must not wait for the host.
struct Reminder(Weak<Shared>);

impl Wake for Reminder {
    fn wake(self: Arc<Self>) {
        let polls = Sharing { key: "polls".into(), calls: 1, batch: 256 };
        let terms = Terms { company: Company::Looks, rank: 0, timeout: PATIENCE };
        let _ =
            CREW.get().submit(&polls, Job { generator: self.0.clone(), task: Task::Poll }, terms);
    }
}
