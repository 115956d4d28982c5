//! IDs that are not given as a bigint of 64 bits.

use tickmint_core::{TextForm, check_id};
use wasm_bindgen::prelude::*;

use crate::{
    js::{Result, throw},
    scratch::with_text,
};

#[wasm_bindgen]
pub fn narrow_id(id: i128) -> Result<u64> {
    check_id(id).map_err(throw)
}

#[wasm_bindgen]
pub fn read_id(length: usize) -> Result<u64> {
    with_text(length, |text| TextForm::Decimal.decode(text)).map_err(throw)
}
