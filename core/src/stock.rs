//! Granted ranges of one key that have not been issued yet.

use alloc::collections::VecDeque;
use core::ops::Range;

use crate::issuer::{Answer, Need};

#[derive(Default)]
pub(crate) struct Stock {
    ranges: VecDeque<Range<u64>>,
    pub len: u64,
    pub issued: u64,
    /// The key's mark is at least this.
    pub known: u64,
    pub need: Need,
}

impl Stock {
    /// The lowest range.
    pub fn front(&self) -> Option<Range<u64>> {
        self.ranges.front().cloned()
    }

    /// Issues up to `most` values from the lowest range.
    pub fn draw(&mut self, most: u64) -> Option<Range<u64>> {
        let front = self.ranges.front_mut()?;
        let count = most.min(front.end - front.start);
        let drawn = front.start..front.start + count;
        front.start = drawn.end;
        if front.is_empty() {
            self.ranges.pop_front();
        }
        self.len -= count;
        self.issued += count;
        Some(drawn)
    }

    /// Throws away the values below `floor`.
    pub fn cut(&mut self, floor: u64) {
        let issued = self.issued;
        while let Some(front) = self.front().filter(|front| front.start < floor) {
            self.draw(floor - front.start);
        }
        self.issued = issued;
    }

    pub fn receive(&mut self, answer: Answer<'_>) {
        self.known = self.known.max(answer.mark);
        let Some(grant) = answer.grant else { return };
        self.need.meet(grant.end - grant.start);
        self.len += grant.end - grant.start;
        match self.ranges.back_mut() {
            Some(back) if back.end == grant.start => back.end = grant.end,
            _ => self.ranges.push_back(grant),
        }
    }

    /// How many values of `range` the store may still have.
    pub fn left_in(&self, range: &Range<u64>) -> u64 {
        range.end.saturating_sub(self.known.max(range.start))
    }

    pub fn forget(&mut self) {
        *self = Self { known: self.known, ..Self::default() };
    }
}
