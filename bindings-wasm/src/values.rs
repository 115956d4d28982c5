//! Layouts, text forms, scramblers and stamps: what needs no generator.

use alloc::{string::String, vec::Vec};

use tickmint_core::{Reservation, Stamp, TextForm, check_id, wire};
use wasm_bindgen::prelude::*;

use crate::{
    Thrown,
    scratch::{self, Numbers},
    throw,
};

#[wasm_bindgen]
struct Layout(tickmint_core::Layout);

#[wasm_bindgen]
impl Layout {
    #[wasm_bindgen(constructor)]
    pub fn new(text: &str) -> Result<Layout, Thrown> {
        text.parse().map(Self).map_err(throw)
    }

    /// Text, epoch, tick, end, workers, IDs in a tick, then each field's name.
    pub fn describe(&self) -> String {
        let layout = &self.0;
        let mut text = wire::list(&[
            layout,
            &layout.epoch_ms(),
            &layout.tick_ms(),
            &layout.end_ms(),
            &layout.workers(),
            &layout.ids_per_tick(),
        ]);
        layout.field_names().for_each(|name| wire::push(&mut text, &name));
        text
    }

    /// Gives time, worker, sequence, then each field's value.
    pub fn decode(&self, id: u64) -> Result<(), Thrown> {
        let parts = self.0.decode(id).map_err(throw)?;
        let mut numbers = Numbers::default();
        numbers.push(parts.unix_ms as u64);
        numbers.push(parts.worker);
        numbers.push(parts.sequence);
        parts.fields().for_each(|(_, value)| numbers.push(value));
        Ok(())
    }

    /// One end of the range.
    pub fn id_range(&self, start_ms: f64, end_ms: f64, high: bool) -> Result<u64, Thrown> {
        let ids = self.0.id_range(start_ms as i64, end_ms as i64).map_err(throw)?;
        Ok(if high { ids.end } else { ids.start })
    }

    /// The bits of the result are those of a `Float64Array`.
    pub fn unix_ms_array(&self, mut times: Vec<i64>) -> Result<Vec<i64>, Thrown> {
        self.0.replace_by_unix_ms(&mut times).map_err(throw)?;
        times.iter_mut().for_each(|ms| *ms = (*ms as f64).to_bits() as i64);
        Ok(times)
    }
}

#[wasm_bindgen]
pub fn preset_names() -> String {
    let mut text = String::new();
    tickmint_core::Layout::preset_names().for_each(|name| wire::push(&mut text, &name));
    text
}

#[wasm_bindgen]
pub fn narrow_id(id: &str) -> Result<u64, Thrown> {
    check_id(wire::int(id)).map_err(throw)
}

/// The number by which the next two functions take a form.
#[wasm_bindgen]
pub fn text_form(name: &str) -> Result<usize, Thrown> {
    name.parse::<TextForm>().map(|form| form as usize).map_err(throw)
}

/// Gives the text, and returns its length.
#[wasm_bindgen]
pub fn encode_id(id: u64, form: usize, fixed_width: bool) -> usize {
    scratch::give(TextForm::ALL[form].encode(id, fixed_width).as_bytes())
}

#[wasm_bindgen]
pub fn decode_id(length: usize, form: usize) -> Result<u64, Thrown> {
    scratch::with_text(length, |text| TextForm::ALL[form].decode(text)).map_err(throw)
}

#[wasm_bindgen]
struct Scrambler(tickmint_core::Scrambler);

#[wasm_bindgen]
impl Scrambler {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &str, bits: &str) -> Result<Scrambler, Thrown> {
        tickmint_core::Scrambler::with_bits(key, wire::int(bits)).map(Self).map_err(throw)
    }

    pub fn apply(&self, id: u64, forward: bool) -> Result<i64, Thrown> {
        if forward { self.0.encode(id) } else { self.0.decode(id) }.map_err(throw)
    }
}

/// `among` has a line for each number. Returns -1 if none is close.
#[wasm_bindgen]
pub fn closest(text: &str, among: &str) -> Result<i32, Thrown> {
    let index = tickmint_core::closest(text, among.split('\n')).map_err(throw)?;
    Ok(index.map_or(-1, |index| index as i32))
}

/// The mark that a store writes in place of `mark`.
#[wasm_bindgen]
pub fn next_mark(mark: u64, floor: u64, count: u64, limit: u64) -> u64 {
    Reservation { key: String::new(), floor, count, limit }.new_mark(mark).unwrap_or(mark)
}

/// Value, time, counter, text and node (or nothing).
#[wasm_bindgen]
pub fn parse_stamp(text: &str) -> Result<String, Thrown> {
    let stamp = Stamp::parse(text).map_err(throw)?;
    let counter = u64::from(stamp.counter());
    Ok(wire::list(&[&stamp.value, &stamp.unix_ms(), &counter, &stamp, &stamp.node.unwrap_or("")]))
}
