//! The fast path: a run that the core has lent, handed out with one atomic step and no lock.
//!
//! It has no rules of its own. `tests/loom.rs` includes this file and checks its interleavings.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use tickmint_core::{MAX_LOAN, Run};

// The standard one here, and loom's in the test.
use super::AtomicU64;

/// The bits of the state that count the values left.
const LEFT: u64 = (MAX_LOAN << 1) - 1;

/// Any thread may `take`. `open` and `close` are called in turn, under the generator's lock.
#[derive(Default)]
pub(crate) struct Loan {
    /// The loan's number, above the count of values left. A taker that read the terms of one loan
    /// therefore cannot take from another.
    state: AtomicU64,
    end: AtomicU64,
    step: AtomicU64,
    reading: AtomicU64,
}

impl Loan {
    /// The next value, if the clock still gives `reading` and the value is at least `floor`.
    #[inline(always)]
    pub fn take(&self, reading: u64, floor: u64) -> Option<u64> {
        // Pairs with the store in `open`, which publishes the terms.
        let mut state = self.state.load(Acquire);
        loop {
            let left = state & LEFT;
            let value =
                self.end.load(Relaxed).wrapping_sub(left.wrapping_mul(self.step.load(Relaxed)));
            if left == 0 || self.reading.load(Relaxed) != reading || value < floor {
                return None;
            }
            // Pairs with `close`, so that the terms read above are not those of a later loan.
            match self.state.compare_exchange(state, state - 1, Release, Acquire) {
                Ok(_) => return Some(value),
                Err(newer) => state = newer,
            }
        }
    }

    pub fn open(&self, run: Run, reading: u64) {
        self.end.store(run.first + run.count * run.step, Relaxed);
        self.step.store(run.step, Relaxed);
        self.reading.store(reading, Relaxed);
        let number = (self.state.load(Relaxed) | LEFT).wrapping_add(1);
        self.state.store(number | run.count, Release);
    }

    /// Ends the loan, and returns how many of its values were not taken.
    pub fn close(&self) -> u64 {
        self.state.fetch_and(!LEFT, Acquire) & LEFT
    }
}
