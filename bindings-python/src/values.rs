//! Text forms of IDs, and the parts of HLC stamps.

use pyo3::{prelude::*, types::PyString};
use tickmint::TextForm;

use crate::{convert, errors::Result};

/// Writes an ID in "decimal", "base36", "base62" or Crockford's "base32".
///
/// With `fixed_width`, zeros in front make the texts sort as the numbers do.
#[pyfunction]
#[pyo3(signature = (id, form, *, fixed_width=false))]
pub fn encode_id<'py>(
    id: &Bound<'py, PyAny>,
    form: &Bound<'_, PyAny>,
    fixed_width: bool,
) -> Result<Bound<'py, PyString>> {
    let form: TextForm = convert::text("form", form)?.parse()?;
    Ok(PyString::new(
        id.py(),
        &form.encode(tickmint_core::check_id(convert::id(id)?)?, fixed_width),
    ))
}

/// Reads an ID that was written in `form`, at any width.
#[pyfunction]
pub fn decode_id(text: &Bound<'_, PyAny>, form: &Bound<'_, PyAny>) -> Result<u64> {
    let form: TextForm = convert::text("form", form)?.parse()?;
    Ok(form.decode(&convert::text("text", text)?)?)
}

/// The parts of an HLC stamp, given as an int or as text. `str` gives its text form.
#[pyclass(frozen, get_all, module = "tickmint")]
pub struct Stamp {
    value: u64,
    unix_ms: i64,
    counter: u16,
    node: Option<String>,
}

#[pymethods]
impl Stamp {
    #[new]
    fn new(stamp: &Bound<'_, PyAny>) -> Result<Self> {
        convert::stamp(stamp, |stamp| Self {
            value: stamp.value,
            unix_ms: stamp.unix_ms(),
            counter: stamp.counter(),
            node: stamp.node.map(Into::into),
        })
    }

    fn __str__(&self) -> String {
        tickmint::Stamp { value: self.value, node: self.node.as_deref() }.to_string()
    }

    fn __repr__(&self) -> String {
        format!("Stamp('{}')", self.__str__())
    }
}
