//! What a server does with order numbers, and `tickmint/validate` has no room for.

use alloc::string::String;

use tickmint_core::{Civil, OrderFormat};
use tickmint_js::{List, read};
use wasm_bindgen::prelude::*;

use crate::js::{Items, Result, throw};

/// Returns an index into the array `among`, or -1 if no number is close.
#[wasm_bindgen]
pub fn closest(text: &str, among: &JsValue) -> Result<i32> {
    let index = tickmint_core::closest(text, Items(among).texts()).map_err(throw)?;
    Ok(index.map_or(-1, |index| index as i32))
}

/// `when` has the year, month, day, hour and minute, and `fields` has each name and then its value.
#[wasm_bindgen]
pub fn compose(template: &str, when: &[i32], serial: i128, fields: &JsValue) -> Result<String> {
    let [month, day, hour, minute] = [1, 2, 3, 4].map(|at| when[at] as u8);
    let when = Civil { year: when[0], month, day, hour, minute, second: 0 };
    let format: OrderFormat = template.parse().map_err(throw)?;
    read::fields(&Items(fields), 0, |fields| format.compose(when, serial, fields)).map_err(throw)
}

#[wasm_bindgen]
pub fn skips_serials(template: &str) -> Result<bool> {
    template.parse().map(|format: OrderFormat| format.skips_serials()).map_err(throw)
}

#[wasm_bindgen]
pub fn creditor_reference(number: &str) -> Result<String> {
    tickmint_core::creditor_reference(number).map_err(throw)
}

#[wasm_bindgen]
pub fn parse_creditor_reference(text: &str) -> Result<String> {
    tickmint_core::parse_creditor_reference(text).map_err(throw)
}
