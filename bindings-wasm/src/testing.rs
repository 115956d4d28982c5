//! What `tickmint/testing` needs: the store contract, and marks in memory.

use alloc::string::String;

use tickmint_core::{MemoryStore, Reservation, wire};
use wasm_bindgen::prelude::*;

/// For each check: key, floor, count, limit, the old mark and the rule.
#[wasm_bindgen]
pub fn contract(run: &str) -> String {
    let row = |check: tickmint_core::Check| {
        let Reservation { key, floor, count, limit } = &check.reservation;
        wire::list(&[key, floor, count, limit, &check.old_mark, &check.rule])
    };
    tickmint_core::contract(run).map(row).collect()
}

#[wasm_bindgen]
#[derive(Default)]
struct Marks(MemoryStore);

#[wasm_bindgen]
impl Marks {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Marks {
        Self::default()
    }

    pub fn reserve(&mut self, key: String, floor: u64, count: u64, limit: u64) -> u64 {
        self.0.reserve(&Reservation { key, floor, count, limit })
    }
}
