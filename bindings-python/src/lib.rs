//! The module `tickmint._native`. Its doc comments are Python's docstrings.

mod calls;
mod convert;
mod errors;
mod generators;
mod host;
mod layout;
mod orders;
mod testing;
mod values;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        generators::{Generator, Health, Hlc, IdGenerator, OrderNumbers, Segments, Snowflake},
        layout::{Layout, Parts},
        orders::{CheckDigit, OrderFormat, OrderNumber, is_valid_order_number, parse_order_number},
        testing::{BuiltInStore, MemoryStore, contract},
        values::{Stamp, decode_id, encode_id},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        for way in tickmint::CheckDigit::ALL {
            module.add(way.name().replace('-', "_"), CheckDigit(way))?;
        }
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
