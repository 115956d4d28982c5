//! Lines of text or JSON, errors, and exit codes.

use std::{
    fmt::Display,
    io::{self, BufWriter, ErrorKind, Stdout, Write},
};

use serde_json::{Value, json};
use tickmint::Error;

pub const EXIT_CODES: &str = "Exit codes: 0 done; 1 the input or store has faults, as reported; \
    2 wrong usage; 3 a failure that needs attention; 4 a failure that may pass.";

pub const MEMORY_WARNING: &str =
    "memory: is for tests; every start and every instance repeats the values of the others";

/// Why a command ends early, or ends badly.
pub enum Stop {
    /// The faults are in the output.
    Reported,
    Failed(Error),
    Io(io::Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

pub struct Output {
    pub json: bool,
    pub writer: BufWriter<Stdout>,
}

/// A URL or a scrambling key in the wrong place is quoted back, and must not be.
fn redact(text: &str) -> String {
    let is_secret = |word: &str| {
        (word.contains(':') && word.contains('@')) || word.to_lowercase().contains("password=")
    };
    let is_key = |word: &str| {
        word.split(|c: char| !c.is_ascii_hexdigit()).any(|hex| (60..=68).contains(&hex.len()))
    };
    let hide = |word| match word {
        _ if is_secret(word) => "(a URL) ",
        _ if is_key(word) => "(a key) ",
        _ => word,
    };
    text.split_inclusive(char::is_whitespace).map(hide).collect()
}

/// The start of a user's text, with nothing in it that a terminal would act on.
pub fn shown(text: &str) -> String {
    let escape = |c: char| {
        if matches!(c, '"' | '\'' | '\\') { c.to_string() } else { c.escape_debug().to_string() }
    };
    redact(text).chars().take(200).map(escape).collect()
}

/// A line of the service's log.
pub fn log(level: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{:.3} {level} {message}", jiff::Timestamp::now());
}

/// Prints help, the version or a mistake in the arguments.
pub fn usage(error: &clap::Error) -> u8 {
    let text = error.to_string();
    let _ = match redact(&text) {
        redacted if redacted != text && error.use_stderr() => write!(io::stderr(), "{redacted}"),
        _ => error.print(),
    };
    error.exit_code() as u8
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, writer: BufWriter::with_capacity(1 << 16, io::stdout()) }
    }

    pub fn line(&mut self, text: impl Display, json: impl FnOnce() -> Value) -> io::Result<()> {
        if self.json {
            writeln!(self.writer, "{}", json())
        } else {
            writeln!(self.writer, "{text}")
        }
    }

    pub fn finish(mut self, result: Result<(), Stop>) -> u8 {
        let flushed = self.writer.flush();
        let (error, code) = match result.and(flushed.map_err(Stop::Io)) {
            Ok(()) => return 0,
            Err(Stop::Reported) => return 1,
            Err(Stop::Io(error)) if error.kind() == ErrorKind::BrokenPipe => return 0,
            Err(Stop::Io(error)) => {
                (Error::new(tickmint::Code::InvalidArgument, error.to_string()), 3)
            }
            Err(Stop::Failed(error)) if error.code().is_bad_value() => (error, 2),
            Err(Stop::Failed(error)) if error.retryable() => (error, 4),
            Err(Stop::Failed(error)) => (error, 3),
        };
        let error =
            Error::new(error.code(), redact(error.message())).with_retryable(error.retryable());
        let _ = match self.json {
            true => writeln!(io::stderr(), "{}", json!({ "error": crate::json::error(&error) })),
            false => writeln!(io::stderr(), "tickmint: {}: {error}", error.code()),
        };
        code
    }
}
