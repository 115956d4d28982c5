//! Every rule of Tickmint, with no clock, I/O, threads or sleeping.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod civil;
mod error;
mod text;

pub use civil::{Civil, Iso};
pub use error::{Cause, Code, Error, Result};
pub use text::{IdText, TextForm};
