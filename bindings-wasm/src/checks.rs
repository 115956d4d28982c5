//! Order formats and check digits: all of `tickmint/validate`.

use alloc::{format, string::String};
use core::fmt::Write;

use tickmint_core::{CheckDigit, OrderFormat};
use wasm_bindgen::prelude::*;

use crate::{Thrown, throw};

#[wasm_bindgen]
struct Format(OrderFormat);

#[wasm_bindgen]
impl Format {
    #[wasm_bindgen(constructor)]
    pub fn new(template: Option<String>) -> Result<Format, Thrown> {
        template
            .map_or_else(|| Ok(OrderFormat::default()), |text| OrderFormat::new(&text))
            .map(Self)
            .map_err(throw)
    }

    /// The template, the printed length, then each field's name, with spaces between them.
    pub fn describe(&self) -> String {
        let mut text = format!("{} {}", self.0.template(), self.0.printed_len());
        self.0.field_names().for_each(|name| text.extend([" ", name]));
        text
    }

    /// The text, the serial, the period (or nothing), then each field's value, likewise.
    pub fn parse(&self, text: &str) -> Result<String, Thrown> {
        let order = self.0.parse(text).map_err(throw)?;
        let mut parts = format!("{} {} ", order.text, order.serial);
        if let Some(period) = order.period {
            let _ = write!(parts, "{period}");
        }
        for (_, value) in order.fields() {
            let _ = write!(parts, " {value}");
        }
        Ok(parts)
    }

    pub fn is_valid(&self, text: &str) -> bool {
        self.0.is_valid(text)
    }
}

/// JavaScript writes short ASCII text here, which is quicker than passing an argument.
static mut SCRATCH: Scratch = Scratch([0; 256]);

#[repr(align(8))]
struct Scratch([u8; 256]);

#[wasm_bindgen]
pub fn scratch() -> *mut u8 {
    (&raw mut SCRATCH).cast()
}

#[wasm_bindgen]
pub fn is_scratch_valid(way: usize, length: usize) -> bool {
    // SAFETY: the module has one thread, and JavaScript writes only between calls.
    let scratch = unsafe { (&raw const SCRATCH).as_ref() };
    scratch.is_some_and(|text| CheckDigit::ALL[way].is_valid(&text.0[..length]))
}

#[wasm_bindgen]
pub fn is_valid(way: usize, text: &str) -> bool {
    CheckDigit::ALL[way].is_valid(text.as_bytes())
}

#[wasm_bindgen]
pub fn check_digit(way: usize, body: &str) -> Result<String, Thrown> {
    CheckDigit::ALL[way].check_digit(body).map(String::from).map_err(throw)
}
