//! Hiding how many values were issued: keyed permutations, by FF1 (NIST SP 800-38G) over AES-256.
//!
//! A permutation gives no two values the same result, so it cannot cause a repeat. It proves
//! nothing about who holds a value: every result decodes to something.

use alloc::sync::Arc;
use core::fmt;

use aes::Aes256Enc;
use fpe::ff1::{FF1, NumeralString, Operations};

use super::limits::in_range;
use crate::{
    err,
    report::{Given, Name, Result},
};

/// NIST asks for a million values or more.
const MIN_BITS: u64 = 20;
const MIN_DIGITS: usize = 6;

/// Turns IDs into others that show neither order nor volume, and back.
///
/// ```
/// let key = "2b7e151628aed2a6abf7158809cf4f3cef4359d8d580aa4f7f036d6f04fc6a94";
/// let scrambler = tickmint_core::Scrambler::new(key)?;
/// assert_eq!(scrambler.decode(scrambler.encode(1234)?)?, 1234);
/// # Ok::<(), tickmint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Scrambler(Permutation);

impl Scrambler {
    /// A scrambler of all IDs that fit a signed 64-bit column. `key` is 64 hexadecimal digits.
    /// Fails with `invalid_config`.
    pub fn new(key: &str) -> Result<Self> {
        Self::with_bits(key, 63)
    }

    /// The same for IDs and results below 2^`bits`, which is 20 to 63.
    pub fn with_bits(key: &str, bits: impl Into<i128>) -> Result<Self> {
        Permutation::new(key, 2, in_range("bits", bits.into(), MIN_BITS..=63)? as u32).map(Self)
    }

    /// What to show in place of `id`. Fails with `invalid_argument` if that is out of range.
    pub fn encode(&self, id: impl Into<i128>) -> Result<i64> {
        Ok(self.0.apply(&[], self.narrow(id.into())?, true) as i64)
    }

    /// The ID that [`encode`](Self::encode) turned into `shown`. Fails likewise.
    pub fn decode(&self, shown: impl Into<i128>) -> Result<i64> {
        Ok(self.0.apply(&[], self.narrow(shown.into())?, false) as i64)
    }

    /// The same under a tweak, for a number that is known to be in range.
    pub(super) fn apply(&self, tweak: &[u8], id: u64, forward: bool) -> u64 {
        self.0.apply(tweak, id, forward)
    }

    fn narrow(&self, id: i128) -> Result<u64> {
        let bits = self.0.len;
        u64::try_from(id).ok().filter(|id| id >> bits == 0).ok_or_else(|| {
            err!(InvalidArgument, "this scrambler takes 0 to 2^{bits}-1, not {}", Given(id))
                .outside(id, 0, (1 << bits) - 1)
        })
    }
}

impl fmt::Debug for Scrambler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Scrambler(bits={})", self.0.len)
    }
}

/// Shuffles the serials of order numbers, in another way for each stem.
#[derive(Clone)]
pub(crate) struct SerialScrambler(Permutation);

impl SerialScrambler {
    pub fn new(key: &str, digits: usize) -> Result<Self> {
        if digits < MIN_DIGITS {
            let name = Name("scramble_key");
            return Err(
                err!(InvalidConfig, "{name} needs a serial of 6 digits or more").about(&name)
            );
        }
        Permutation::new(key, 10, digits as u32).map(Self)
    }

    /// The serial to print. There is no serial 0, so the one that would become 0 takes 0's place.
    pub fn printed(&self, stem: &str, serial: u64) -> u64 {
        match self.0.apply(stem.as_bytes(), serial, true) {
            0 => self.0.apply(stem.as_bytes(), 0, true),
            printed => printed,
        }
    }

    /// The serial that is printed as `printed`.
    pub fn counted(&self, stem: &str, printed: u64) -> u64 {
        match self.0.apply(stem.as_bytes(), printed, false) {
            0 => self.0.apply(stem.as_bytes(), 0, false),
            serial => serial,
        }
    }

    /// Tells keys apart without giving them away. No stem holds these tweaks' characters.
    pub fn check_values(&self) -> [u64; 3] {
        [b"#1", b"#2", b"#3"].map(|tweak| self.0.apply(tweak, 0, true))
    }
}

/// A permutation of the numbers with `len` digits in `radix`. Half of them fit 32 bits.
#[derive(Clone)]
struct Permutation {
    ff1: Arc<FF1<Aes256Enc>>,
    radix: u32,
    len: u32,
}

impl Permutation {
    fn new(key: &str, radix: u32, len: u32) -> Result<Self> {
        let mut bytes = [0; 32];
        let decoded = hex::decode_to_slice(key.trim_ascii(), &mut bytes).ok();
        let ff1 = decoded.and_then(|()| FF1::new(&bytes, radix).ok()).ok_or_else(|| {
            err!(
                InvalidConfig,
                "a key is 64 hexadecimal digits; make one with openssl rand -hex 32"
            )
        })?;
        Ok(Self { ff1: Arc::new(ff1), radix, len })
    }

    fn apply(&self, tweak: &[u8], value: u64, forward: bool) -> u64 {
        let half = |len, value| Half { len, size: u64::from(self.radix).pow(len), value };
        let low = half(self.len.div_ceil(2), 0);
        let number =
            Number(half(self.len / 2, value / low.size), Half { value: value % low.size, ..low });
        let result = if forward {
            self.ff1.encrypt(tweak, &number)
        } else {
            self.ff1.decrypt(tweak, &number)
        };
        let Ok(Number(high, low)) = result else { unreachable!("the length has been checked") };
        high.value * low.size + low.value
    }
}

/// The crate's own strings of numerals allocate, and take ten times as long as these integers.
struct Number(Half, Half);

#[derive(Clone, Copy)]
struct Half {
    len: u32,
    /// The radix to the power of `len`.
    size: u64,
    value: u64,
}

impl Half {
    /// A round's output is eight bytes, since a half is at most four.
    fn reduce(self, output: impl Iterator<Item = u8>) -> u64 {
        output.fold(0, |high, byte| high << 8 | u64::from(byte)) % self.size
    }

    fn plus(self, other: u64) -> Self {
        let sum = self.value + other;
        Self { value: sum.min(sum.wrapping_sub(self.size)), ..self }
    }
}

/// The last bytes of a word, from an index on.
struct Tail([u8; 8], usize);

impl AsRef<[u8]> for Tail {
    fn as_ref(&self) -> &[u8] {
        &self.0[self.1..]
    }
}

impl NumeralString for Number {
    type Ops = Half;

    fn is_valid(&self, _radix: u32) -> bool {
        self.0.value < self.0.size
    }

    fn numeral_count(&self) -> usize {
        (self.0.len + self.1.len) as usize
    }

    fn split(&self) -> (Half, Half) {
        (self.0, self.1)
    }

    fn concat(high: Half, low: Half) -> Self {
        Self(high, low)
    }
}

impl Operations for Half {
    type Bytes = Tail;

    fn numeral_count(&self) -> usize {
        self.len as usize
    }

    fn to_be_bytes(&self, _radix: u32, count: usize) -> Tail {
        Tail(self.value.to_be_bytes(), 8 - count)
    }

    fn add_mod_exp(self, output: impl Iterator<Item = u8>, _radix: u32, _len: usize) -> Self {
        self.plus(self.reduce(output))
    }

    fn sub_mod_exp(self, output: impl Iterator<Item = u8>, _radix: u32, _len: usize) -> Self {
        self.plus(self.size - self.reduce(output))
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use fpe::ff1::FlexibleNumeralString;

    use super::*;

    /// The key of NIST's FF1 samples for AES-256.
    const KEY: &str = "2B7E151628AED2A6ABF7158809CF4F3CEF4359D8D580AA4F7F036D6F04FC6A94";

    #[test]
    fn nists_samples_7_and_8_come_out() {
        let digits = Permutation::new(KEY, 10, 10).unwrap();
        for (tweak, expected) in [(&b""[..], 6_657_667_009), (b"9876543210", 1_001_623_463)] {
            assert_eq!(digits.apply(tweak, 123_456_789, true), expected);
            assert_eq!(digits.apply(tweak, expected, false), 123_456_789);
        }
    }

    #[test]
    fn every_width_agrees_with_the_crates_own_numerals() {
        let mut random = fastrand::Rng::with_seed(1);
        let widths = (20..=63).map(|len| (2, len)).chain((6..=15).map(|len| (10, len)));
        for (radix, len) in widths {
            let ours = Permutation::new(KEY, radix, len).unwrap();
            let (radix, size) = (u64::from(radix), u64::from(radix).pow(len));
            let numerals = |value: u64| -> Vec<u16> {
                (0..len).rev().map(|place| (value / radix.pow(place) % radix) as u16).collect()
            };
            for value in [0, size - 1, random.u64(..size), random.u64(..size)] {
                let theirs = ours.ff1.encrypt(b"7", &FlexibleNumeralString::from(numerals(value)));
                let result = ours.apply(b"7", value, true);
                assert_eq!(numerals(result), Vec::from(theirs.unwrap()));
                assert_eq!(ours.apply(b"7", result, false), value);
            }
        }
    }

    #[test]
    fn the_serial_that_would_become_zero_takes_the_place_of_zero() {
        let serials = SerialScrambler::new(KEY, 6).unwrap();
        let serial = serials.0.apply(b"2310", 0, false);
        assert_ne!(serial, 0);
        assert_eq!(serials.0.apply(b"2310", serials.printed("2310", serial), false), 0);
        for serial in [1, serial, 999_999] {
            assert_eq!(serials.counted("2310", serials.printed("2310", serial)), serial);
        }
    }
}
