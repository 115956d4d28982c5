//! The layouts of Snowflake IDs.

use alloc::vec::Vec;

use tickmint_js::{Js, object};
use wasm_bindgen::prelude::*;

use crate::{
    js::{Result, Wasm, throw},
    scratch::Numbers,
};

#[wasm_bindgen]
struct Layout(tickmint_core::Layout);

#[wasm_bindgen]
impl Layout {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str) -> Result<Layout> {
        text.parse().map(Self).map_err(throw)
    }

    pub fn describe(&self) -> JsValue {
        let layout = &self.0;
        object!(Wasm,
            "text": Wasm.shown(layout),
            "epochMs": Wasm.number(layout.epoch_ms() as f64),
            "tickMs": Wasm.number(layout.tick_ms() as f64),
            "endMs": Wasm.number(layout.end_ms() as f64),
            "workers": Wasm.number(layout.workers() as f64),
            "idsPerTick": Wasm.number(layout.ids_per_tick() as f64),
            "fieldNames": Wasm.list(layout.field_names().map(|name| Wasm.text(name))),
        )
    }

    /// Gives time, worker, sequence, then each field's value.
    pub fn decode(&self, id: u64) -> Result<()> {
        let parts = self.0.decode(id).map_err(throw)?;
        let mut numbers = Numbers::default();
        numbers.push(parts.unix_ms as u64);
        numbers.push(parts.worker);
        numbers.push(parts.sequence);
        parts.fields().for_each(|(_, value)| numbers.push(value));
        Ok(())
    }

    /// One end of the range.
    pub fn id_range(&self, start_ms: f64, end_ms: f64, high: bool) -> Result<u64> {
        let ids = self.0.id_range(start_ms as i64, end_ms as i64).map_err(throw)?;
        Ok(if high { ids.end } else { ids.start })
    }

    /// The bits of the result are those of a `Float64Array`.
    pub fn unix_ms_array(&self, mut times: Vec<i64>) -> Result<Vec<i64>> {
        self.0.replace_by_unix_ms(&mut times).map_err(throw)?;
        times.iter_mut().for_each(|ms| *ms = (*ms as f64).to_bits() as i64);
        Ok(times)
    }
}

#[wasm_bindgen]
pub fn preset_names() -> JsValue {
    Wasm.list(tickmint_core::Layout::preset_names().map(|name| Wasm.text(name)))
}
