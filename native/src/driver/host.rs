//! Calling the host's code, which may fail, panic or call back in.

use std::{
    cell::RefCell,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use tickmint_core::{Cause, Error, Notice, Result, err};

use crate::Store;

/// A function of the host's.
pub type Callback<T> = Arc<dyn Fn() -> Result<T> + Send + Sync>;

/// The host's code behind each option that is [`Value::Host`](super::Value::Host).
/// None of it is called under a lock.
///
/// A binding that must call its host from one thread leaves these out, and uses
/// [`Driver::step_at`](super::Driver::step_at), `bind`, `poll_request` and `answer`.
#[derive(Clone, Default)]
pub struct Host {
    /// Returns Unix milliseconds. Called on the caller's thread.
    pub clock: Option<Callback<i64>>,
    /// Returns the worker number. Called on the caller's thread, and again after a fork.
    pub worker: Option<Callback<i128>>,
    /// Called on refill threads.
    pub store: Option<Arc<dyn Store>>,
    /// Takes rare events, on any thread. With none, they go to the `log` crate.
    pub log: Option<Log>,
}

/// The host's logging.
pub type Log = Arc<dyn Fn(&Notice) + Send + Sync>;

/// Gives notices to the host, each under the name of its generator.
pub(super) struct Logger {
    pub subject: String,
    pub log: Option<Log>,
}

impl Logger {
    pub fn emit(&self, notices: Vec<Notice>) {
        for Notice { is_warning, message } in notices {
            let notice = Notice { is_warning, message: format!("{}: {message}", self.subject) };
            let level = if is_warning { log::Level::Warn } else { log::Level::Info };
            // A logger that fails must not fail the call.
            let _ = catch_unwind(AssertUnwindSafe(|| match &self.log {
                Some(log) => log(&notice),
                None => log::log!(target: "tickmint", level, "{}", notice.message),
            }));
        }
    }
}

/// The error for a callback that threw. `what` is `clock`, `worker` or `store`.
pub fn callback_failed(what: &str, cause: Cause) -> Error {
    err!(CallbackFailed, "the {what} callback failed: {cause}").with_cause(cause)
}

thread_local! {
    /// The generators whose callbacks this thread is inside.
    static INSIDE: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn check_not_inside(generator: usize) -> Result<()> {
    if INSIDE.try_with(|inside| inside.borrow().contains(&generator)) == Ok(true) {
        return Err(err!(CallbackFailed, "a callback must not draw from its own generator"));
    }
    Ok(())
}

/// Runs a callback of `generator`'s.
pub(super) fn call<T>(generator: usize, callback: impl FnOnce() -> T) -> Result<T> {
    check_not_inside(generator)?;
    // A thread that is exiting has lost the list, and goes unguarded.
    let _ = INSIDE.try_with(|inside| inside.borrow_mut().push(generator));
    let result = catch_unwind(AssertUnwindSafe(callback));
    let _ = INSIDE.try_with(|inside| inside.borrow_mut().retain(|&other| other != generator));
    result.map_err(|_| err!(CallbackFailed, "a callback panicked"))
}
