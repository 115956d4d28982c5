//! The checked options of a Snowflake.

use alloc::string::String;
use core::ops::Range;

use crate::values::Layout;

/// In a smaller pool a restarted process may have to wait for its own old number.
pub(crate) const SMALL_POOL: u64 = 256;
/// The longest renewal. If its answer is lost, nobody can use that many ticks of the number.
pub(super) const MAX_STEP_MS: u64 = 10_000;

#[derive(Clone)]
pub(crate) struct Settings {
    pub layout: Layout,
    /// The constant fields, in place.
    pub constants: u64,
    pub worker: Worker,
    pub lanes: usize,
    pub max_lead_ms: i64,
    pub hold_ms: i64,
    pub wait_ms: i64,
    pub spare_ms: i64,
    pub reserve_ahead_ms: u64,
    pub label: String,
    pub above: Option<u64>,
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Worker {
    Any,
    Among(Range<u64>),
    Callback,
}

impl Settings {
    pub fn pool(&self) -> Range<u64> {
        match &self.worker {
            Worker::Among(pool) => pool.clone(),
            Worker::Any | Worker::Callback => 0..self.layout.workers(),
        }
    }

    pub fn fixed_worker(&self) -> Option<u64> {
        match &self.worker {
            Worker::Among(pool) if pool.end - pool.start == 1 => Some(pool.start),
            _ => None,
        }
    }

    /// Every field of an ID but time and sequence.
    pub fn base(&self, worker: u64) -> u64 {
        self.constants | self.layout.place_worker(worker)
    }

    /// The first tick in which all IDs of `worker`, and of higher numbers, exceed `above`.
    pub fn first_tick(&self, worker: u64) -> u64 {
        let time = self.layout.time;
        let base = self.base(worker) >> time.shift;
        let past = self.above.map_or(0, |above| (above >> time.shift) + 1);
        past.saturating_sub(base)
    }

    /// A duration in whole ticks, rounded up.
    pub fn ticks(&self, ms: u64) -> u64 {
        ms.div_ceil(self.layout.tick_ms() as u64)
    }
}
