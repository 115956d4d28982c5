//! How far a counter skips after a seam. `docs/recovery.md` states the same rule for users.
//!
//! The result depends only on what survived in the store, and it grows with each seam and with the
//! time that each has put in doubt. So a counter goes on higher than before also when its last skip
//! was lost, and when one backup is restored twice.

use core::ops::Range;

use crate::values::{DAY_MS, MAX_MARK};

/// All generators together hold about one in this many of the serials that are left, at most.
pub(crate) const ROOM: u64 = 16;
/// The least that segments skip, unless that is over a two-hundredth of their range.
const SEGMENT_MINIMUM: u64 = 10_000_000;
/// The steady part of the margin is no more than this many segment IDs a millisecond.
const MAX_PACE: u64 = 10;
/// A range with no period is taken to be meant for this long.
const LIFETIME_MS: u64 = 3650 * DAY_MS;
/// What grows quickly with time is half of its most after this long.
const QUICK_MS: u64 = 30_000;
/// A seam that follows another more closely has given nobody the time to issue much.
const DISTINCT_MS: u64 = 1000;

/// What a store's seams have cost so far: how long its writes were in doubt, and how many minimum
/// margins are due for them. Both are in one mark, so that rivals who record a seam add it once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Doubt(pub u64);

impl Doubt {
    const STEP_MS: u64 = 16;
    /// The low bits count minimum margins, in parts of this size.
    const PARTS: u64 = 1024;
    const LOW: u64 = 1 << 27;

    pub fn ms(self) -> u64 {
        self.0 / Self::LOW * Self::STEP_MS
    }

    fn parts(self) -> u64 {
        self.0 % Self::LOW
    }

    /// With one more seam, which brings the time in doubt to `total_ms`.
    pub fn after(self, total_ms: u64) -> Self {
        let steps = (total_ms.max(self.ms()) / Self::STEP_MS).min(MAX_MARK / Self::LOW);
        let new_ms = steps * Self::STEP_MS - self.ms();
        let whole = if new_ms < DISTINCT_MS { 0 } else { Self::PARTS };
        let parts = self.parts() + whole + share(Self::PARTS, new_ms, new_ms + QUICK_MS);
        Self(steps * Self::LOW + parts.min(Self::LOW - 1))
    }

    /// The time in which a key with periods of `period_ms` steadily gains all those minimum margins.
    pub fn worth_ms(self, period_ms: u64) -> u64 {
        // The steady part is an eighth of the range in a span, and the minimum a thousandth.
        share(span_ms(period_ms) / 125, self.parts(), Self::PARTS)
    }
}

/// Long enough for the longest period of its kind, and for fetching its first serials early.
fn span_ms(period_ms: u64) -> u64 {
    period_ms + period_ms / 4
}

/// What a counter is, as far as its margin goes.
pub(crate) struct Counter {
    pub range: Range<u64>,
    pub minimum: u64,
    /// Whether it is an order key, which goes at least to the middle of its range.
    pub is_order_key: bool,
    pub period: Option<Period>,
}

/// The period of an order key with a date.
#[derive(Clone, Copy)]
pub(crate) struct Period {
    /// One of [`PERIODS_MS`].
    pub length_ms: u64,
    /// How long before the seam its first serials could be fetched, if they could by then.
    pub age_ms: Option<u64>,
    /// How far the seam lies past that moment on a clock that each seam puts forward by its worth,
    /// and that real time then catches up with. It keeps old seams from weighing on a new period.
    pub burden_ms: u64,
}

/// What survived of a counter.
pub(crate) struct Remains {
    pub mark: u64,
    /// Where it went on from after its last seam, or 0.
    pub floor: u64,
    /// The store's doubt at that seam, and now.
    pub doubt: [Doubt; 2],
    /// Whether it may have been lost along with all other marks, and has had no floor since.
    pub is_wiped: bool,
}

impl Counter {
    /// A range so small that one block is a good part of it must still skip a whole block.
    pub fn segments(range: Range<u64>, step: u64) -> Self {
        let minimum = SEGMENT_MINIMUM.min((range.end - range.start) / 200).max(step);
        Self { range, minimum, is_order_key: false, period: None }
    }

    pub fn serials(max_serial: u64, period: Option<Period>) -> Self {
        let minimum = (max_serial + 1).div_ceil(1000);
        Self { range: 1..max_serial + 1, minimum, is_order_key: true, period }
    }

    /// What grows with each seam, and for how many milliseconds writes are in doubt.
    fn growth(&self, remains: &Remains) -> (u64, u64) {
        let (eighth, [before, now]) = ((self.range.end - self.range.start) / 8, remains.doubt);
        let doubt_ms = now.ms().saturating_sub(before.ms());
        let Some(Period { length_ms, age_ms, burden_ms }) = self.period else {
            let steady = share(eighth, doubt_ms, LIFETIME_MS);
            let steady = if self.is_order_key { steady } else { steady.min(doubt_ms * MAX_PACE) };
            let parts = now.parts().saturating_sub(before.parts());
            return (steady.saturating_add(share(self.minimum, parts, Doubt::PARTS)), doubt_ms);
        };
        let (age_ms, span_ms) = (age_ms.unwrap_or(0), span_ms(length_ms));
        // A period that is long over, as on a clock that is behind, gains no more with its age.
        let burden_ms = burden_ms.saturating_sub(age_ms.saturating_sub(span_ms));
        let worth_ms = now.worth_ms(length_ms).saturating_sub(before.worth_ms(length_ms));
        match remains.is_wiped {
            true => (share(eighth, burden_ms, span_ms), age_ms),
            false => {
                (share(eighth, burden_ms.min(doubt_ms + worth_ms), span_ms), doubt_ms.min(age_ms))
            }
        }
    }

    /// Where to go on from. It may lie past the end of the range.
    pub fn floor(&self, remains: &Remains) -> u64 {
        let Range { start, end } = self.range;
        let (size, since) = (end - start, remains.floor.max(start));
        let (growth, doubt_ms) = self.growth(remains);
        let used = remains.mark.saturating_sub(since);
        let floor = (since + used).saturating_add(used).saturating_add(growth.max(self.minimum));
        // A wiped key may have been at the middle already, after an earlier seam.
        let least = start + if remains.is_wiped { share(size, 5, 8) } else { size / 2 };
        if self.is_order_key && since < least {
            floor.max(least + growth + share(size / 16, doubt_ms, doubt_ms + QUICK_MS))
        } else {
            floor
        }
    }
}

fn share(whole: u64, part: u64, of: u64) -> u64 {
    (u128::from(whole) * u128::from(part) / u128::from(of)).min(u64::MAX.into()) as u64
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOUR_MS: u64 = 3_600_000;

    fn remains(mark: u64, floor: u64, before: Doubt, now: Doubt) -> Remains {
        Remains { mark, floor, doubt: [before, now], is_wiped: false }
    }

    fn hourly(age_ms: u64, doubt: Doubt) -> Counter {
        let burden_ms = age_ms + doubt.worth_ms(HOUR_MS);
        Counter::serials(
            999_999,
            Some(Period { length_ms: HOUR_MS, age_ms: Some(age_ms), burden_ms }),
        )
    }

    #[test]
    fn the_examples_of_the_manual_hold() {
        let (none, one) = (Doubt::default(), Doubt::default().after(30_000));
        let segments = Counter::segments(1..MAX_MARK, 1000);
        assert_eq!(segments.floor(&remains(50_001, 0, none, one)), 15_400_001);
        assert_eq!(hourly(HOUR_MS / 2, one).floor(&remains(2001, 0, none, one)), 533_582);
        let two = one.after(60_000);
        assert_eq!(hourly(HOUR_MS / 2, two).floor(&remains(533_582, 533_582, one, two)), 535_915);
    }

    #[test]
    fn a_later_seam_on_the_same_remains_goes_on_higher() {
        let counters: [fn(Doubt) -> Counter; 4] = [
            |_| Counter::segments(1..1 << 31, 1000),
            |_| Counter::segments(500..MAX_MARK, 1000),
            |doubt| hourly(HOUR_MS, doubt),
            |_| Counter::serials(999_999_999, None),
        ];
        let none = Doubt::default();
        for counter in counters {
            let floor = |doubt| counter(doubt).floor(&remains(77, 0, none, doubt));
            assert!(
                (1..50)
                    .map(|minutes| floor(none.after(minutes * 60_000)))
                    .is_sorted_by(|a, b| a < b)
            );
            let (first, minimum) = (none.after(600_000), counter(none).minimum);
            assert!(floor(first.after(602_000)) >= floor(first) + minimum);
        }
    }

    #[test]
    fn a_seam_that_is_recorded_twice_counts_once() {
        let once = Doubt::default().after(30_005);
        assert_eq!(once.after(30_005), once);
    }

    #[test]
    fn no_mark_overflows() {
        let (counter, doubt) =
            (Counter::segments(0..MAX_MARK, 1000), Doubt(MAX_MARK).after(1 << 53));
        assert!(counter.floor(&remains(MAX_MARK, 0, Doubt::default(), doubt)) > MAX_MARK);
    }
}
