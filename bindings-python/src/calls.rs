//! Serving a call, blocking or as a coroutine.

use pyo3::{IntoPyObjectExt, prelude::*, types::PyList};
use tickmint::driver::{Call, Driver, Step};

use crate::{convert::int64_buffer, errors::Result, generators::Generator};

/// How a call's results are returned.
#[derive(Clone, Copy)]
pub enum Output {
    Nothing,
    Value,
    List,
    Array,
    Text,
    Texts,
}

impl Output {
    fn read(self, py: Python<'_>, call: &Call) -> PyResult<Py<PyAny>> {
        match self {
            Self::Nothing => Ok(py.None()),
            Self::Value => call.value().into_py_any(py),
            Self::List => {
                let mut ids = call.runs().flat_map(|run| run.values());
                PyList::new(py, (0..call.count()).map(|_| ids.next()))?.into_py_any(py)
            }
            Self::Array => int64_buffer(py, call.count(), |mut slots| {
                for run in call.runs() {
                    let these = slots.split_off_mut(..run.count as usize).unwrap_or_default();
                    these
                        .iter_mut()
                        .zip(run.values())
                        .for_each(|(slot, id)| *slot = id.to_ne_bytes());
                }
            }),
            Self::Text => call.text().into_py_any(py),
            Self::Texts => PyList::new(py, call.texts())?.into_py_any(py),
        }
    }

    /// Serves `call`. It lets go of the GIL only to wait, and Ctrl-C ends the wait.
    #[inline(never)]
    pub fn block(self, py: Python<'_>, driver: &Driver, mut call: Call) -> Result<Py<PyAny>> {
        while let Step::Wait(pause) = driver.step(&mut call)? {
            py.detach(|| driver.sleep(pause));
            py.check_signals()?;
        }
        Ok(self.read(py, &call)?)
    }

    /// A coroutine that serves `call`.
    pub fn coroutine(self, generator: &Bound<'_, Generator>, call: Call) -> Result<Py<PyAny>> {
        static FINISH: pyo3::sync::PyOnceLock<Py<PyAny>> = pyo3::sync::PyOnceLock::new();
        let pending = Pending { generator: generator.clone().unbind(), call, output: self };
        Ok(FINISH
            .import(generator.py(), "tickmint._waiting", "finish")?
            .call1((pending,))?
            .unbind())
    }
}

/// A call that `tickmint._waiting.finish` steps.
#[pyclass(module = "tickmint._native")]
struct Pending {
    generator: Py<Generator>,
    call: Call,
    output: Output,
}

#[pymethods]
impl Pending {
    /// The seconds to wait, or 0 when the result is ready.
    fn step(&mut self) -> Result<f64> {
        match self.generator.get().driver.step(&mut self.call)? {
            Step::Wait(pause) => Ok(pause.time.as_secs_f64()),
            _ => Ok(0.0),
        }
    }

    fn result(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        self.output.read(py, &self.call)
    }
}
