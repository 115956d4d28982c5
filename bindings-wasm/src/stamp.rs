//! The stamps of a hybrid logical clock.

use alloc::string::String;

use tickmint_core::Stamp;
use tickmint_js::{Js, object};
use wasm_bindgen::prelude::*;

use crate::js::{Result, Wasm, throw};

/// Takes apart a stamp that is given as text, or else as `value`.
#[wasm_bindgen]
pub fn read_stamp(text: Option<String>, value: u64) -> Result<JsValue> {
    let stamp = text.as_deref().map_or(Ok(Stamp { value, node: None }), Stamp::parse);
    let stamp = stamp.map_err(throw)?;
    Ok(object!(Wasm,
        "value": Wasm.bigint(stamp.value),
        "unixMs": Wasm.number(stamp.unix_ms() as f64),
        "counter": Wasm.number(stamp.counter().into()),
        "node": stamp.node.map_or(JsValue::UNDEFINED, |node| Wasm.text(node)),
        "text": Wasm.shown(&stamp),
    ))
}
