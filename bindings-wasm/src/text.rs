//! The ways to show an ID: text forms and scrambling.

use tickmint_core::TextForm;
use wasm_bindgen::prelude::*;

use crate::{
    js::{Result, throw},
    scratch::{self, with_text},
};

/// The number by which the next two functions take a form.
#[wasm_bindgen]
pub fn text_form(name: &str) -> Result<usize> {
    name.parse::<TextForm>().map(|form| form as usize).map_err(throw)
}

/// Gives the text, and returns its length.
#[wasm_bindgen]
pub fn encode_id(id: u64, form: usize, fixed_width: bool) -> usize {
    scratch::give(TextForm::ALL[form].encode(id, fixed_width).as_bytes())
}

#[wasm_bindgen]
pub fn decode_id(length: usize, form: usize) -> Result<u64> {
    with_text(length, |text| TextForm::ALL[form].decode(text)).map_err(throw)
}

#[wasm_bindgen]
struct Scrambler(tickmint_core::Scrambler);

#[wasm_bindgen]
impl Scrambler {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &str, bits: i128) -> Result<Scrambler> {
        tickmint_core::Scrambler::with_bits(key, bits).map(Self).map_err(throw)
    }

    pub fn apply(&self, id: u64, forward: bool) -> Result<i64> {
        if forward { self.0.encode(id) } else { self.0.decode(id) }.map_err(throw)
    }
}
