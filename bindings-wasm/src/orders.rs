//! What a server does with order numbers, and `tickmint/validate` has no room for.

use tickmint_js::List;
use wasm_bindgen::prelude::*;

use crate::js::{Items, Result, throw};

/// Returns an index into the array `among`, or -1 if no number is close.
#[wasm_bindgen]
pub fn closest(text: &str, among: &JsValue) -> Result<i32> {
    let index = tickmint_core::closest(text, Items(among).texts()).map_err(throw)?;
    Ok(index.map_or(-1, |index| index as i32))
}

