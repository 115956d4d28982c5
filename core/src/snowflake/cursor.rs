//! The cursor that all generators with one layout and worker number share when there is no store.
//!
//! It holds the next free position: the tick times the IDs in a tick, plus the sequence.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::Result;

/// A worker number of a layout, which has one cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CursorId {
    /// The same for all layouts that issue the same IDs.
    pub shape: u64,
    /// The worker number.
    pub worker: u64,
}

/// A word that starts at 0 and only grows, wherever the driver keeps it.
pub trait Cursor: Send {
    /// The word. Fails if it can no longer be shared.
    fn word(&mut self, mono_ms: u64) -> Result<&AtomicU64>;

    /// Where it is kept, for error messages.
    fn place(&self) -> &str;
}

/// A cursor in the memory of this process.
impl Cursor for &'static AtomicU64 {
    fn word(&mut self, _mono_ms: u64) -> Result<&AtomicU64> {
        Ok(self)
    }

    fn place(&self) -> &str {
        "this process"
    }
}

/// Moves `word` from the start that `pick` makes of it to the end that `pick` gives, and returns
/// both. If `pick` fails, nothing moves.
pub(super) fn advance<E>(
    word: &AtomicU64,
    pick: impl Fn(u64) -> Result<(u64, u64), E>,
) -> Result<(u64, u64), E> {
    // The word guards no other memory, and changes to one atomic are totally ordered.
    let mut seen = word.load(Relaxed);
    loop {
        let (start, end) = pick(seen)?;
        match word.compare_exchange_weak(seen, end, Relaxed, Relaxed) {
            Ok(_) => return Ok((start, end)),
            Err(newer) => seen = newer,
        }
    }
}
