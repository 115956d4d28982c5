//! Order formats and check digits: all of `tickmint/validate`.

use std::fmt::Write;

use tickmint_core::{CheckDigit, Civil, OrderFormat};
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
        if let Some(Civil { year, month, day, hour, minute, .. }) = order.period {
            let _ = write!(parts, "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}");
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

/// A check digit, with a buffer that JavaScript writes text into. That is quicker than an argument.
#[wasm_bindgen]
struct Checker(CheckDigit, Vec<u8>);

#[wasm_bindgen]
impl Checker {
    #[wasm_bindgen(constructor)]
    pub fn new(index: usize) -> Checker {
        Self(CheckDigit::ALL[index], Vec::new())
    }

    /// Makes room for `length` bytes, and returns their address.
    pub fn buffer(&mut self, length: usize) -> *mut u8 {
        self.1.resize(length, 0);
        self.1.as_mut_ptr()
    }

    pub fn is_valid(&self, length: usize) -> bool {
        self.1.get(..length).is_some_and(|text| self.0.is_valid(text))
    }

    pub fn check_digit(&self, body: &str) -> Result<String, Thrown> {
        self.0.check_digit(body).map(String::from).map_err(throw)
    }
}
