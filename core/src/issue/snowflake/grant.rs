//! The ticks that a generator holds of one worker number.

use core::ops::Range;

pub(super) struct Grant {
    pub worker: u64,
    pub ticks: Range<u64>,
    /// It will not be renewed, as when someone else has the ticks that follow.
    pub lost: bool,
    /// Whether the generator has issued since this was last renewed.
    pub busy: bool,
    /// Whether the last renewal stopped short of the aim.
    pub filling: bool,
}
