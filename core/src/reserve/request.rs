//! What a generator asks of its driver, and how that can fail.

use super::store::Operation;
use crate::{err, report::Error};

/// An operation for the driver to carry to the store.
#[derive(Debug)]
pub struct Request {
    /// Goes back to [`Generator::answer`](crate::Generator::answer).
    pub ticket: u64,
    /// What to do.
    pub operation: Operation,
    /// After this long the answer is ignored.
    pub timeout_ms: u64,
}

/// What [`Generator::poll_request`](crate::Generator::poll_request) has for the driver.
#[derive(Debug)]
pub enum Poll {
    /// Send this, and poll again.
    Send(Request),
    /// Poll again in this many milliseconds, though no call is made: a renewal, a retry or a
    /// deadline is due then. The timer must not keep the generator or the process alive.
    Later(u64),
    /// Nothing until the next `take` or `answer`.
    Idle,
}

/// Why a store gave no mark.
#[derive(Clone, Debug)]
#[non_exhaustive]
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

    /// A host store returned something other than a mark or a history.
    pub fn nonsense() -> Self {
        Self::Lasting(err!(
            CallbackFailed,
            "the store's reserve must return the mark as it was before, a whole number from 0 to \
             2^63-1, and its history must return text"
        ))
    }

    /// The error itself.
    pub fn error(&self) -> &Error {
        let (Self::Passing(error) | Self::Lasting(error)) = self;
        error
    }
}
