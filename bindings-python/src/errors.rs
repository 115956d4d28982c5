//! The one conversion of errors.

use std::error::Error as _;

use pyo3::{exceptions::PyException, prelude::*};
use tickmint::{Code, Error};

/// An error on its way to Python, from either side.
pub enum Raise {
    Ours(Error),
    Theirs(PyErr),
}

pub type Result<T> = std::result::Result<T, Raise>;

impl From<Error> for Raise {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<PyErr> for Raise {
    fn from(error: PyErr) -> Self {
        Self::Theirs(error)
    }
}

impl From<Raise> for PyErr {
    #[cold]
    fn from(raise: Raise) -> Self {
        match raise {
            Raise::Ours(error) => {
                Python::attach(|py| exception(py, &error).unwrap_or_else(|other| other))
            }
            Raise::Theirs(error) => error,
        }
    }
}

fn exception(py: Python<'_>, error: &Error) -> PyResult<PyErr> {
    let cause = error
        .source()
        .and_then(|cause| cause.downcast_ref::<PyErr>())
        .map(|cause| cause.clone_ref(py));
    let class = match cause {
        // Ctrl-C or an exit inside a callback is no failure of the callback's.
        Some(cause) if !cause.is_instance_of::<PyException>(py) => return Ok(cause),
        _ if error.is_wrong_type() => "TickmintTypeError",
        _ if error.code().is_bad_value() => "TickmintValueError",
        _ => "TickmintError",
    };
    let arguments = (error.message(), error.code().as_str(), error.retryable(), error.position());
    let exception =
        PyErr::from_value(py.import("tickmint._errors")?.call_method1(class, arguments)?);
    if cause.is_some() {
        exception.set_cause(py, cause);
    }
    Ok(exception)
}

#[cold]
pub fn wrong_type(name: &str, expected: &str, given: &Bound<'_, PyAny>) -> Raise {
    let given = given.get_type().name().map_or_else(|_| "that".into(), |name| name.to_string());
    Error::new(Code::InvalidArgument, format!("{name} must be {expected}, not {given}"))
        .of_wrong_type()
        .into()
}
