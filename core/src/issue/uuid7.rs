//! UUIDs of version 7 (RFC 9562): Unix milliseconds, a counter of 20 bits, and 54 random bits.
//!
//! Those of one source rise strictly, whatever its clock does, so it never repeats itself. Between
//! sources, uniqueness rests on chance. The counter starts at random in each millisecond and carries
//! into the time. A clock that was ahead keeps the UUIDs ahead until the right time has caught up.

use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use chacha20::{
    ChaCha12Rng,
    rand_core::{Rng, SeedableRng},
};
use uuid::Uuid;

use super::call::MAX_BATCH;
use crate::{
    err,
    report::{Figure, Given, Result},
    values::{DAY_MS, uuid7_of, uuid7_unix_ms},
};

/// A million a millisecond is more than a machine can make, so the time stays with the clock.
const COUNTER_BITS: u32 = 20;
const RANDOM_BITS: u32 = 54;
/// The counter's bits that do not fit RFC 9562's `rand_a`, and lead its `rand_b`.
const LOW_BITS: u32 = 62 - RANDOM_BITS;
/// Time and counter share one word, which lasts into the year 2527.
const END_MS: u64 = (1 << (64 - COUNTER_BITS)) - DAY_MS;
/// How far ahead of the clock a received UUID may be. It is the HLC's default.
const MAX_DRIFT_MS: u64 = 60_000;

/// A reading of the clock, with randomness that is used for that reading alone.
///
/// A driver makes a new one whenever its clock reads differently. So two copies of a process draw
/// different bits from the first tick of the clock on, even if nothing told them of the copying.
pub struct Moment {
    unix_ms: u64,
    random: ChaCha12Rng,
}

impl Moment {
    /// `seed` must come from the system's cryptographic generator. Fails with `time_out_of_range`.
    pub fn new(unix_ms: i64, seed: [u8; 32]) -> Result<Self> {
        match u64::try_from(unix_ms) {
            Ok(unix_ms @ ..END_MS) => Ok(Self { unix_ms, random: ChaCha12Rng::from_seed(seed) }),
            _ => Err(err!(
                TimeOutOfRange,
                "the clock reads {unix_ms}, and UUIDs are made for the years 1970 to 2526; the \
                 clock must give Unix milliseconds"
            )),
        }
    }

    /// The reading.
    #[inline]
    pub fn unix_ms(&self) -> i64 {
        self.unix_ms as i64
    }

    #[inline(always)]
    fn uuid(&mut self, position: u64) -> Uuid {
        let counter = position & ((1 << COUNTER_BITS) - 1);
        let low = counter & ((1 << LOW_BITS) - 1);
        let rand_b = low << RANDOM_BITS | self.random.next_u64() >> (64 - RANDOM_BITS);
        uuid7_of(position >> COUNTER_BITS, counter >> LOW_BITS, rand_b)
    }
}

/// What keeps UUIDs in order. Any number of threads may share one, each with its own [`Moment`].
#[derive(Debug, Default)]
pub struct Uuid7Source {
    /// The time and counter of the next UUID. It guards no other memory, and the order of its own
    /// changes already agrees with whatever else orders two threads.
    next: AtomicU64,
}

impl Uuid7Source {
    /// A source that has issued nothing.
    pub const fn new() -> Self {
        Self { next: AtomicU64::new(0) }
    }

    /// A UUID above all that this has issued or passed.
    #[inline(always)]
    pub fn next(&self, moment: &mut Moment) -> Uuid {
        let position = self.advance(moment, 1);
        moment.uuid(position)
    }

    /// The next `count` UUIDs, in rising order. Fails with `invalid_argument` past 10 million.
    #[inline]
    pub fn take<'a>(
        &self,
        moment: &'a mut Moment,
        count: i128,
    ) -> Result<impl ExactSizeIterator<Item = Uuid> + use<'a>> {
        let Ok(count @ ..=MAX_BATCH) = u64::try_from(count) else {
            let error =
                err!(InvalidArgument, "the count is {}; use 0 to {MAX_BATCH}", Given(count));
            return Err(error.about(&"count").outside(count, 0, MAX_BATCH));
        };
        let first = self.advance(moment, count);
        Ok((0..count as usize).map(move |index| moment.uuid(first + index as u64)))
    }

    /// Makes all later UUIDs sort after `remote`. Fails with `invalid_argument` if that is not of
    /// version 7, and with `drift_exceeded` if it would take them over a minute past the clock.
    pub fn pass(&self, moment: &Moment, remote: Uuid) -> Result<()> {
        let unix_ms = uuid7_unix_ms(remote)? as u64;
        let (high, low) = remote.as_u64_pair();
        let counter = (high & 0xfff) << LOW_BITS | low << 2 >> (64 - LOW_BITS);
        let position = unix_ms.min(END_MS + MAX_DRIFT_MS) << COUNTER_BITS | counter;
        let drift_ms = unix_ms.saturating_sub(moment.unix_ms);
        // One that is passed already moves nothing, such as its own from before a step back.
        let is_passed = unix_ms < END_MS && position < self.next.load(Relaxed);
        if drift_ms > MAX_DRIFT_MS && !is_passed {
            return Err(err!(
                DriftExceeded,
                "the UUID is {drift_ms} ms ahead of this clock, and at most {MAX_DRIFT_MS} are \
                 accepted; correct the clock that is wrong"
            )
            .with(Figure::OffsetMs, drift_ms)
            .with(Figure::Max, MAX_DRIFT_MS)
            .with(Figure::RetryAtMs, unix_ms - MAX_DRIFT_MS));
        }
        self.next.fetch_max(position + 1, Relaxed);
        Ok(())
    }

    /// The first of `count` positions that are the caller's alone.
    #[inline(always)]
    fn advance(&self, moment: &mut Moment, count: u64) -> u64 {
        match self.next.fetch_add(count, Relaxed) {
            first if first >> COUNTER_BITS >= moment.unix_ms => first,
            _ => self.catch_up(moment, count),
        }
    }

    /// The counter starts in its lower half, which leaves room for half a million.
    #[cold]
    fn catch_up(&self, moment: &mut Moment, count: u64) -> u64 {
        let start = moment.random.next_u64() >> (65 - COUNTER_BITS);
        self.next.fetch_max(moment.unix_ms << COUNTER_BITS | start, Relaxed);
        self.next.fetch_add(count, Relaxed)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;
    use crate::report::Code;

    const NOW: u64 = 1_697_378_400_000;

    fn at(unix_ms: u64, seed: u8) -> Moment {
        Moment::new(unix_ms as i64, [seed; 32]).unwrap()
    }

    fn time(uuid: Uuid) -> u64 {
        uuid7_unix_ms(uuid).unwrap() as u64
    }

    #[test]
    fn uuids_rise_through_any_steps_of_the_clock_and_keep_its_highest_reading() {
        let (source, mut random) = (Uuid7Source::new(), fastrand::Rng::with_seed(1));
        let (mut last, mut unix_ms, mut highest) = (Uuid::nil(), NOW, 0);
        for _ in 0..2000 {
            unix_ms = unix_ms + random.u64(..12) - 5;
            highest = highest.max(unix_ms);
            let moment = &mut at(unix_ms, random.u8(..));
            let mut uuids = Vec::from([source.next(moment)]);
            uuids.extend(source.take(moment, random.i128(0..300)).unwrap());
            for uuid in uuids {
                assert!(uuid > last);
                assert_eq!(time(uuid), highest);
                last = uuid;
            }
        }
    }

    #[test]
    fn a_full_counter_carries_into_the_time() {
        let (source, moment) = (Uuid7Source::new(), &mut at(NOW, 1));
        source.pass(moment, uuid7_of(NOW, 0xfff, 0xfe << RANDOM_BITS)).unwrap();
        assert_eq!(source.take(moment, 2).unwrap().map(time).collect::<Vec<_>>(), [NOW, NOW + 1]);
    }

    #[test]
    fn the_next_uuid_sorts_after_any_that_was_passed() {
        let mut random = fastrand::Rng::with_seed(2);
        for round in 0..2000 {
            let (source, moment) = (Uuid7Source::new(), &mut at(NOW, 1));
            let bits = if round == 0 { u128::MAX } else { random.u128(..) };
            let unix_ms = NOW + [0, 1, MAX_DRIFT_MS][round % 3];
            let remote = uuid7_of(unix_ms, (bits >> 116) as u64, bits as u64 >> 2);
            source.pass(moment, remote).unwrap();
            assert!(source.next(moment) > remote, "{remote}");
        }
    }

    #[test]
    fn received_uuids_cannot_drag_the_time_over_a_minute_ahead_even_in_steps() {
        let (source, moment) = (Uuid7Source::new(), &mut at(NOW, 1));
        source.pass(moment, uuid7_of(NOW + MAX_DRIFT_MS, 0, 0)).unwrap();
        for unix_ms in [NOW + MAX_DRIFT_MS + 1, END_MS, (1 << 44) + NOW, (1 << 48) - 1] {
            let error = source.pass(moment, uuid7_of(unix_ms, 0, 0)).unwrap_err();
            assert_eq!(error.code(), Code::DriftExceeded);
        }
        assert_eq!(time(source.next(moment)), NOW + MAX_DRIFT_MS);
    }

    #[test]
    fn its_own_uuid_is_accepted_after_the_clock_has_gone_back() {
        let source = Uuid7Source::new();
        let own = source.next(&mut at(NOW + DAY_MS, 1));
        source.pass(&at(NOW, 2), own).unwrap();
    }

    #[test]
    fn every_random_bit_is_set_about_half_the_time() {
        let first = |seed| Uuid7Source::new().next(&mut at(NOW, seed)).as_u128();
        let uuids: Vec<_> = (0..=255).map(first).collect();
        for bit in (0..62).chain(64..75) {
            let set = uuids.iter().filter(|&uuid| uuid >> bit & 1 == 1).count();
            assert!((88..168).contains(&set), "bit {bit} was set {set} times");
        }
    }

    #[test]
    fn a_clock_in_other_units_is_refused() {
        for unix_ms in [-1, NOW as i64 * 1000] {
            let code = Moment::new(unix_ms, [0; 32]).err().map(|error| error.code());
            assert_eq!(code, Some(Code::TimeOutOfRange));
        }
    }
}
