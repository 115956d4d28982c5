//! Order formats and check digits.

use pyo3::{
    prelude::*,
    sync::PyOnceLock,
    types::{PyDict, PyType},
};
use tickmint::Civil;

use crate::{convert, errors::Result};

/// What order numbers look like, from a template such as "SO{YYYYMMDD}{shop:3}{serial:8}{damm}".
///
/// The default is "{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}".
#[pyclass(frozen, eq, hash, str = "{0}", module = "tickmint")]
#[derive(PartialEq, Hash)]
pub struct OrderFormat(pub tickmint::OrderFormat);

#[pymethods]
impl OrderFormat {
    #[new]
    #[pyo3(signature = (template=None))]
    fn new(template: Option<&Bound<'_, PyAny>>) -> Result<Self> {
        Ok(Self(match template {
            Some(template) => convert::text("template", template)?.parse()?,
            None => tickmint::OrderFormat::default(),
        }))
    }

    /// The template that it was made from.
    #[getter]
    fn template(&self) -> &str {
        self.0.template()
    }

    /// Reads a number as people type and paste it, or raises the cause and position.
    fn parse(&self, text: &Bound<'_, PyAny>) -> Result<OrderNumber> {
        let order = self.0.parse(&convert::text("an order number", text)?)?;
        let fields = convert::dict(text.py(), order.fields())?.unbind();
        Ok(OrderNumber { text: order.text, serial: order.serial, fields, period: order.period })
    }

    /// Whether `parse` would succeed.
    fn is_valid(&self, text: &Bound<'_, PyAny>) -> Result<bool> {
        Ok(self.0.is_valid(&convert::text("an order number", text)?))
    }

    fn __repr__(&self) -> String {
        format!("OrderFormat('{}')", self.0)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, (String,)) {
        (this.get_type(), (this.get().0.to_string(),))
    }
}

/// What an order number holds.
#[pyclass(frozen, module = "tickmint")]
pub struct OrderNumber {
    /// The number as it was issued.
    #[pyo3(get)]
    text: String,
    /// The serial within the period and fields.
    #[pyo3(get)]
    serial: u64,
    /// The value of each named field.
    #[pyo3(get)]
    fields: Py<PyDict>,
    period: Option<Civil>,
}

#[pymethods]
impl OrderNumber {
    /// The start of the printed period, if there is one. It is naive, in the issuer's zone.
    #[getter]
    fn period<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let datetime = |Civil { year, month, day, hour, minute, .. }| {
            py.import("datetime")?.call_method1("datetime", (year, month, day, hour, minute))
        };
        self.period.map(datetime).transpose()
    }

    fn __str__(&self) -> &str {
        &self.text
    }

    fn __repr__(&self) -> String {
        format!("OrderNumber(text='{}', serial={}, fields={})", self.text, self.serial, self.fields)
    }
}

fn default_format(py: Python<'_>) -> &OrderFormat {
    static FORMAT: PyOnceLock<OrderFormat> = PyOnceLock::new();
    FORMAT.get_or_init(py, || OrderFormat(tickmint::OrderFormat::default()))
}

/// `OrderFormat.parse` for the default format.
#[pyfunction]
pub fn parse_order_number(text: &Bound<'_, PyAny>) -> Result<OrderNumber> {
    default_format(text.py()).parse(text)
}

/// `OrderFormat.is_valid` for the default format.
#[pyfunction]
pub fn is_valid_order_number(text: &Bound<'_, PyAny>) -> Result<bool> {
    default_format(text.py()).is_valid(text)
}

/// A check digit over strict ASCII: `luhn`, `luhn_shifted` or `damm`.
#[pyclass(frozen, module = "tickmint")]
pub struct CheckDigit(pub tickmint::CheckDigit);

#[pymethods]
impl CheckDigit {
    /// The digit to append to `body`.
    #[pyo3(signature = (body, /))]
    fn check_digit(&self, body: &Bound<'_, PyAny>) -> Result<char> {
        Ok(self.0.check_digit(&convert::text("the digits", body)?)?)
    }

    /// Whether `text` is two or more digits, of which the last checks the others.
    #[pyo3(signature = (text, /))]
    fn is_valid(&self, text: &Bound<'_, PyAny>) -> Result<bool> {
        Ok(self.0.is_valid(convert::text("the digits", text)?.as_bytes()))
    }

    fn __repr__(&self) -> String {
        format!("tickmint.{}", self.0.name().replace('-', "_"))
    }
}
