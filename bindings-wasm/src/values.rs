//! Layouts, text forms and stamps: what needs no generator.

use alloc::{
    string::{String, ToString},
    vec,
    vec::Vec,
};

use tickmint_core::{Stamp, TextForm, check_id, wire};
use wasm_bindgen::prelude::*;

use crate::{Thrown, throw};

#[wasm_bindgen]
struct Layout(tickmint_core::Layout);

#[wasm_bindgen]
impl Layout {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str) -> Result<Layout, Thrown> {
        text.parse().map(Self).map_err(throw)
    }

    /// Text, epoch, tick, end, workers, IDs in a tick, then each field's name.
    pub fn describe(&self) -> Vec<String> {
        let layout = &self.0;
        let times = [layout.epoch_ms(), layout.tick_ms(), layout.end_ms()].map(|ms| ms as u64);
        let numbers = times.into_iter().chain([layout.workers(), layout.ids_per_tick()]);
        let texts =
            [layout.to_string()].into_iter().chain(numbers.map(|number| number.to_string()));
        texts.chain(layout.field_names().map(Into::into)).collect()
    }

    /// Time, worker, sequence, then each field's value.
    pub fn decode(&self, id: u64) -> Result<Vec<f64>, Thrown> {
        let parts = self.0.decode(id).map_err(throw)?;
        let numbers = [parts.unix_ms as u64, parts.worker, parts.sequence].into_iter();
        Ok(numbers
            .chain(parts.fields().map(|(_, value)| value))
            .map(|number| number as f64)
            .collect())
    }

    pub fn id_range(&self, start_ms: f64, end_ms: f64) -> Result<Vec<u64>, Thrown> {
        let ids = self.0.id_range(start_ms as i64, end_ms as i64).map_err(throw)?;
        Ok(vec![ids.start, ids.end])
    }

    pub fn unix_ms_array(&self, ids: &[i64]) -> Result<Vec<f64>, Thrown> {
        Ok(self.0.unix_ms_array(ids).map_err(throw)?.into_iter().map(|ms| ms as f64).collect())
    }
}

#[wasm_bindgen]
pub fn preset_names() -> Vec<String> {
    tickmint_core::Layout::preset_names().map(Into::into).collect()
}

#[wasm_bindgen]
pub fn narrow_id(id: &str) -> Result<u64, Thrown> {
    check_id(wire::int(id)).map_err(throw)
}

#[wasm_bindgen]
pub fn encode_id(id: u64, form: &str, fixed_width: bool) -> Result<String, Thrown> {
    Ok(String::from(&*form.parse::<TextForm>().map_err(throw)?.encode(id, fixed_width)))
}

#[wasm_bindgen]
pub fn decode_id(text: &str, form: &str) -> Result<u64, Thrown> {
    form.parse::<TextForm>().and_then(|form| form.decode(text)).map_err(throw)
}

/// Value, time, counter and text, then the node if there is one.
#[wasm_bindgen]
pub fn parse_stamp(text: &str) -> Result<Vec<String>, Thrown> {
    let stamp = Stamp::parse(text).map_err(throw)?;
    let numbers = [stamp.value, stamp.unix_ms() as u64, stamp.counter().into()]
        .map(|number| number.to_string());
    Ok(numbers.into_iter().chain([stamp.to_string()]).chain(stamp.node.map(Into::into)).collect())
}
