//! Tools for users' tests: a store in memory, fake time, and the contract of stores.

use std::{sync::Arc, time::Duration};

use tickmint::{
    MemoryStore, Reservation, Store,
    driver::{Kind, Value},
};
use tickmint_core::check_id;

use crate::error::Result;

/// How far back a test's clock may jump: some thousands of years.
const ANY_STEP_MS: i128 = 1 << 47;

/// The options that change while generators follow a test's clock. One with no value is dropped.
pub fn overrides(kind: Kind) -> Vec<(&'static str, Option<Value>)> {
    let [store, clock] = ["store", "clock"].map(|name| (name, Some(Value::Host)));
    match kind {
        // It moves to another worker number whenever time jumps back.
        Kind::Snowflake => vec![
            store,
            clock,
            ("worker", None),
            ("exclusive", None),
            ("hold_ms", Some(Value::Int(0))),
            ("wait_ms", Some(Value::Int(0))),
            ("spare_ms", Some(Value::Int(ANY_STEP_MS))),
            ("reserve_ahead_ms", Some(Value::Int(0))),
        ],
        Kind::Segments => vec![store, ("fallback", None), ("fallback_size", None)],
        Kind::OrderNumbers => vec![store, clock],
        // A store would give stamps nothing but a lead over the clock.
        Kind::Hlc => vec![("store", None), ("reserve_ahead_ms", None), clock],
    }
}

#[derive(Default, uniffi::Object)]
pub struct Marks(pub(crate) Arc<MemoryStore>);

#[uniffi::export]
impl Marks {
    #[uniffi::constructor]
    fn new() -> Self {
        Self::default()
    }

    fn reserve(&self, key: String, floor: i64, count: i64, limit: i64) -> Result<i64> {
        let [floor, count, limit] = [floor, count, limit].map(|number| check_id(number.into()));
        let reservation = Reservation { key, floor: floor?, count: count?, limit: limit? };
        Ok(self
            .0
            .reserve(&reservation, Duration::ZERO)
            .map_err(|failure| failure.error().clone())? as i64)
    }
}

/// One step of the store contract.
#[derive(uniffi::Record)]
pub struct Probe {
    key: String,
    floor: i64,
    count: i64,
    limit: i64,
    old_mark: i64,
    rule: String,
}

#[uniffi::export]
fn contract_probes(run: String) -> Vec<Probe> {
    let probe = |check: tickmint_core::Check| {
        let Reservation { key, floor, count, limit } = check.reservation;
        Probe {
            key,
            floor: floor as i64,
            count: count as i64,
            limit: limit as i64,
            old_mark: check.old_mark as i64,
            rule: check.rule.into(),
        }
    };
    tickmint_core::contract(&run).map(probe).collect()
}
