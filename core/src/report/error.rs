//! The one error type. The core decides code, message and retryability; bindings only convert.

use alloc::{boxed::Box, string::String, sync::Arc};
use core::fmt;

use super::{
    codes::{Code, Figure},
    facts::Facts,
};

/// The result of anything in Tickmint that can fail.
pub type Result<T, E = Error> = core::result::Result<T, E>;

/// What a host callback failed with.
pub type Cause = Arc<dyn core::error::Error + Send + Sync>;

/// A failure, with a [`Code`] and a message that gives the figures and then the remedy.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    code: Code,
    message: String,
    retryable: bool,
    wrong_type: bool,
    facts: Facts,
    cause: Option<Cause>,
}

impl Error {
    /// An error that is retryable if its code usually is.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let retryable = matches!(
            code,
            Code::ClockMovedBack
                | Code::ClockStalled
                | Code::WorkerInUse
                | Code::WorkersExhausted
                | Code::StoreUnavailable
                | Code::Interrupted
        );
        Self(Box::new(Details {
            code,
            message: message.into(),
            retryable,
            wrong_type: false,
            facts: Facts::default(),
            cause: None,
        }))
    }

    /// The error for a host's callback that failed with `cause`. `what` is `clock`, `worker` or
    /// `store`.
    pub fn callback_failed(what: &str, cause: Cause) -> Self {
        let message = format_args!("the {what} callback failed: {cause}");
        Self::formatted(Code::CallbackFailed, message).about(&what).with_cause(cause)
    }

    /// The error for a callback that called its own generator.
    pub fn reentered() -> Self {
        Self::new(Code::CallbackFailed, "a callback must not draw from its own generator")
    }

    /// Points at a character of the input, counted from 0.
    #[must_use]
    pub fn at(self, position: usize) -> Self {
        self.with(Figure::Position, position)
    }

    /// Says which item of a list is at fault, counted from 0.
    #[must_use]
    pub fn in_list(mut self, index: usize) -> Self {
        self.0.message = alloc::format!("at index {index}, {}", self.0.message);
        self.with(Figure::Index, index)
    }

    /// Names the option, argument or field at fault.
    #[must_use]
    pub fn about(mut self, field: &dyn fmt::Display) -> Self {
        self.0.facts.set_field(field);
        self
    }

    /// Adds a figure.
    #[must_use]
    pub fn with(mut self, figure: Figure, value: impl TryInto<i64>) -> Self {
        self.0.facts.set(figure, value);
        self
    }

    /// Adds a number that was refused, and the lowest and highest that are accepted.
    #[must_use]
    pub(crate) fn outside(self, found: i128, min: u64, max: u64) -> Self {
        self.with(Figure::Found, found).with(Figure::Min, min).with(Figure::Max, max)
    }

    /// Keeps the host's own error, which [`core::error::Error::source`] gives back.
    #[must_use]
    pub fn with_cause(mut self, cause: Cause) -> Self {
        self.0.cause = Some(cause);
        self
    }

    /// Overrides the usual retryability of the code.
    #[must_use]
    pub fn with_retryable(mut self, retryable: bool) -> Self {
        self.0.retryable = retryable;
        self
    }

    /// Marks the fault as one of type, for languages that tell those apart.
    #[must_use]
    pub fn of_wrong_type(mut self) -> Self {
        self.0.wrong_type = true;
        self
    }

    /// Whether an option or argument was of the wrong type.
    pub fn is_wrong_type(&self) -> bool {
        self.0.wrong_type
    }

    /// The kind of failure.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What happened, and what to do.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Whether the same call may succeed later with nothing changed by the caller.
    pub fn retryable(&self) -> bool {
        self.0.retryable
    }

    /// The faulty character of parsed text, counted from 0.
    pub fn position(&self) -> Option<usize> {
        self.0.facts.get(Figure::Position).map(|position| position as usize)
    }

    /// The field at fault and the figures of the message.
    pub fn facts(&self) -> &Facts {
        &self.0.facts
    }

    /// The host's own error, if a callback failed.
    pub fn host_cause(&self) -> Option<&Cause> {
        self.0.cause.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.0.cause.as_deref().map(|cause| cause as _)
    }
}

/// Builds an [`Error`]: `err!(InvalidConfig, "lanes is {lanes}")`.
#[macro_export]
macro_rules! err {
    ($code:ident, $($message:tt)+) => {
        $crate::Error::formatted($crate::Code::$code, format_args!($($message)+))
    };
}

impl Error {
    #[doc(hidden)]
    #[cold]
    #[inline(never)]
    pub fn formatted(code: Code, message: fmt::Arguments<'_>) -> Self {
        Self::new(code, alloc::fmt::format(message))
    }
}

/// Displays a host's integer. Bindings clamp huge ones, so those are described and not shown.
pub(crate) struct Given(pub i128);

impl fmt::Display for Given {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match u64::try_from(self.0.unsigned_abs()) {
            Ok(size) => write!(f, "{}{size}", if self.0 < 0 { "-" } else { "" }),
            Err(_) => f.write_str("a number of over 64 bits"),
        }
    }
}
