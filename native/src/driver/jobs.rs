//! What a refill thread does in one turn: it collects requests, sends them together, and answers.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tickmint_core::{Failure, FileJob, Now, Operation, Reply, Request};

use super::{
    batch,
    crew::Work,
    host,
    queue::Outcome,
    shared::{Locked, Postponed, Shared},
};
use crate::{clock, fork};

pub(super) struct Job {
    pub generator: Weak<Shared>,
    pub task: Task,
}

pub(super) enum Task {
    /// Sends the queued reservation that has this ticket.
    Reserve(u64),
    /// Sends all the generator's looks that are queued by then.
    Look,
    File(Arc<FileJob>),
    Poll,
}

/// All that a turn leaves to be logged or dropped, either of which may run the host's code.
#[derive(Default)]
pub(super) struct Rest {
    generators: Vec<Arc<Shared>>,
    postponed: Vec<Postponed>,
    replies: Vec<Result<Reply, Failure>>,
}

impl Rest {
    /// Works on a generator under its lock. A panic there stops that generator and no other.
    fn with(&mut self, shared: &Arc<Shared>, work: impl FnOnce(&mut Locked<'_>)) {
        self.postponed.extend(host::guard(|| {
            let mut state = shared.lock();
            work(&mut state);
            state.unlock_quietly(shared.clone())
        }));
    }
}

impl Work for Job {
    type Rest = Rest;

    fn serve(mut jobs: Vec<Self>) -> (Outcome, Rest) {
        let (mut rest, mut asked, mut outcome) = (Rest::default(), Vec::new(), Outcome::NotAsked);
        jobs.sort_by_key(|job| job.generator.as_ptr());
        for jobs in jobs.chunk_by(|job, next| job.generator.ptr_eq(&next.generator)) {
            let Some(shared) = jobs[0].generator.upgrade() else { continue };
            match &jobs[0].task {
                Task::Poll => rest.with(&shared, |state| poll(&shared, state)),
                Task::File(job) => outcome = work_on_file(&shared, job, &mut rest),
                Task::Reserve(_) | Task::Look => {
                    let requests = collect(&shared, jobs);
                    match requests.is_empty() {
                        true => rest.generators.push(shared),
                        false => asked.push((shared, requests)),
                    }
                }
            }
        }
        if !asked.is_empty() {
            outcome = send(&asked, &mut rest);
        }
        (outcome, rest)
    }
}

fn poll(shared: &Arc<Shared>, state: &mut Locked<'_>) {
    let now = Now { wall_ms: clock::wall_ms(), mono_ms: shared.mono_ms() };
    state.clear_timer();
    shared.check_resumed(state, now);
    shared.refill(state, now.mono_ms);
}

/// Takes out the requests that `jobs` stand for and that are still open. Their time starts now.
fn collect(shared: &Shared, jobs: &[Job]) -> Vec<Request> {
    // This logs and drops nothing, so no error of the host's has to be kept while the call hangs.
    let state = &mut *fork::lock(&shared.state);
    let is_meant = |request: &mut Request| {
        jobs.iter().any(|job| match job.task {
            Task::Reserve(ticket) => request.ticket == ticket,
            _ => matches!(request.operation, Operation::Look(_)),
        })
    };
    let (mut requests, mono_ms): (Vec<_>, _) =
        (state.queued.extract_if(.., is_meant).collect(), shared.mono_ms());
    requests.retain(|request| state.generator.postpone(request.ticket, mono_ms));
    state.busy += usize::from(!requests.is_empty());
    requests
}

fn send(asked: &[(Arc<Shared>, Vec<Request>)], rest: &mut Rest) -> Outcome {
    let stores: Vec<_> = asked.iter().filter_map(|(shared, _)| shared.store.as_ref()).collect();
    let requests = || asked.iter().flat_map(|(_, requests)| requests);
    let operations: Vec<_> = requests().map(|request| &request.operation).collect();
    let timeout_ms = requests().map(|request| request.timeout_ms).max().unwrap_or(0);
    let serve = || batch::serve(&stores, &operations, Duration::from_millis(timeout_ms));
    let replies = host::call(asked[0].0.id(), serve)
        .unwrap_or_else(|error| Err(Failure::Lasting(error)))
        .unwrap_or_else(|failure| vec![Err(failure); operations.len()]);
    let mut first = 0;
    for (shared, requests) in asked {
        let own = replies.iter().skip(first);
        first += requests.len();
        rest.with(shared, |state| {
            let mono_ms = shared.mono_ms();
            state.busy -= 1;
            for (request, reply) in requests.iter().zip(own) {
                state.generator.answer(request.ticket, reply.clone(), mono_ms);
            }
            state.wake_callers();
            shared.refill(state, mono_ms);
        });
    }
    rest.replies = replies;
    if rest.replies.iter().any(Result::is_ok) { Outcome::Answered } else { Outcome::Failed }
}

fn work_on_file(shared: &Arc<Shared>, job: &FileJob, rest: &mut Rest) -> Outcome {
    let mut state = fork::lock(&shared.state);
    let (false, Some(stores)) = (state.generator.is_finished(), &shared.store) else {
        return Outcome::NotAsked;
    };
    state.busy += 1;
    drop(state);
    let result = host::guard(|| stores.run(job)).flatten();
    let outcome = if result.is_ok() { Outcome::Answered } else { Outcome::Failed };
    rest.with(shared, |state| {
        let mono_ms = shared.mono_ms();
        state.busy -= 1;
        state.generator.answer_file(job, result, mono_ms);
        state.wake_callers();
        shared.refill(state, mono_ms);
    });
    outcome
}
