//! Decimal digits, a word or a vector at a time.

use wide::u64x2;

/// A 1 in each byte of a word.
pub(crate) const ONES: u64 = u64::from_ne_bytes([1; 8]);
/// Luhn's sum of this many digits fits a byte.
const MOST: usize = 28;
/// Sixteen of these, from some index on, keep the first bytes of a vector.
const KEEP: [u8; 32] = *b"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
/// Likewise, its even bytes or its odd ones.
const ALTERNATE: [u8; 17] = *b"\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff\0\xff";

/// The first `count` bytes of `text`, eight at most, as the worth of digits. They stand at the end
/// of a little-endian word, as if zeros had been written in front.
#[inline(always)]
fn word(text: &[u8], count: usize) -> u64 {
    match text.first_chunk() {
        Some(&first) => {
            (u64::from_le_bytes(first) ^ (ONES * 0x30)).unbounded_shl(64 - 8 * count as u32)
        }
        None => text[..count].iter().fold(0, |word, byte| word >> 8 | u64::from(byte ^ b'0') << 56),
    }
}

/// The number that `text` is, if it holds digits alone and fits.
#[inline]
pub(crate) fn decimal(text: &[u8]) -> Option<u64> {
    let eight = |word: u64| {
        let pairs = (word.wrapping_mul(10).wrapping_add(word >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs.wrapping_mul(100).wrapping_add(pairs >> 16)) & 0x0000_ffff_0000_ffff;
        let all = (fours.wrapping_mul(10_000).wrapping_add(fours >> 32)) & 0xffff_ffff;
        ((word | word.wrapping_add(ONES * 6)) & (ONES * 0xf0) == 0).then_some(all)
    };
    let (head, words) = text.as_rchunks::<8>();
    words.iter().try_fold(eight(word(text, head.len()))?, |high, digits| {
        high.checked_mul(100_000_000)?.checked_add(eight(word(digits, 8))?)
    })
}

/// The number that `text` is, if it is a few digits with no sign, as a width is.
pub(crate) fn small(text: &str) -> Option<usize> {
    let append = |high: usize, byte: u8| {
        (byte.is_ascii_digit() && high < 1000).then(|| high * 10 + usize::from(byte - b'0'))
    };
    text.bytes().try_fold(0, append).filter(|_| !text.is_empty())
}

/// The worth of each digit of `number`, which is below 10^8, as the bytes of a little-endian word.
#[inline(always)]
pub(crate) fn eight_of(number: u64) -> u64 {
    // Each step halves all lanes at once. The multiplications divide by 100 and by 10.
    let fours = (number / 10_000) | ((number % 10_000) << 32);
    let hundreds = ((fours * 10_486) >> 20) & 0x7f_0000_007f;
    let pairs = hundreds | ((fours - hundreds * 100) << 16);
    let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | ((pairs - tens * 10) << 8)
}

/// Fills `place` with the last digits of `number`.
pub(crate) fn write(place: &mut [u8], mut number: u64) {
    for byte in place.iter_mut().rev() {
        *byte = b'0' + (number % 10) as u8;
        number /= 10;
    }
}

/// Luhn's sum, if `text` holds digits alone. Every other digit is doubled: from the last one back
/// with `from_last`, or else from the one before.
#[cfg_attr(feature = "native", inline(always))]
#[cfg_attr(not(feature = "native"), inline(never))]
pub(crate) fn luhn_sum(text: &[u8], from_last: bool) -> Option<u64> {
    let (length, parity) = (text.len(), usize::from(from_last));
    // The digits in two vectors: the last sixteen, and those before, wherever a load finds them.
    let (tail, head) = match length {
        0..=8 => (u64x2::from([0, word(text, length)]), u64x2::ZERO),
        9..16 => (u64x2::from([word(text, length - 8), word(&text[length - 8..], 8)]), u64x2::ZERO),
        16..=MOST => (
            vector(text, length - 16)? ^ each(b'0'),
            (vector(text, 0)? ^ each(b'0')) & vector(&KEEP, 32 - length)?,
        ),
        _ => return long_luhn_sum(text, from_last),
    };
    let strays = (tail | head | (tail + each(6)) | (head + each(6))) & each(0xf0);
    let again =
        [tail & vector(&ALTERNATE, parity)?, head & vector(&ALTERNATE, (parity + length) % 2)?];
    // Doubled, a digit from five up counts nine less.
    let eights = ((again[0] + each(3)) & each(8)) + ((again[1] + each(3)) & each(8));
    let [low, high] =
        (tail + head + again[0] + again[1] - eights - eights.unbounded_shr_scalar(3)).to_array();
    let sum = low.wrapping_add(high).wrapping_mul(ONES) >> 56;
    (strays.to_array()[0] | strays.to_array()[1] == 0).then_some(sum)
}

/// Sixteen bytes from `start` on.
#[inline(always)]
fn vector(bytes: &[u8], start: usize) -> Option<u64x2> {
    let bytes = bytes.get(start..)?.first_chunk::<16>()?;
    Some(u64x2::from([
        u64::from_le_bytes(*bytes.first_chunk()?),
        u64::from_le_bytes(*bytes.last_chunk()?),
    ]))
}

#[inline(always)]
fn each(byte: u8) -> u64x2 {
    // Written as [word; 2], it would be a loop in wasm.
    let word = ONES * u64::from(byte);
    u64x2::from([word, word])
}

#[inline(never)]
fn long_luhn_sum(text: &[u8], from_last: bool) -> Option<u64> {
    text.rchunks(MOST).try_fold(0, |sum, piece| Some(sum + luhn_sum(piece, from_last)?))
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn every_half_of_a_word_is_split_into_its_digits() {
        for number in (0..10_000).flat_map(|half| [half * 10_000 + 9999, 99_990_000 + half, half]) {
            let text = (eight_of(number) | (ONES * 0x30)).to_le_bytes();
            assert_eq!(text, alloc::format!("{number:08}").as_bytes());
        }
    }

    #[test]
    fn every_length_and_every_stray_agrees_with_a_plain_loop() {
        let mut random = fastrand::Rng::with_seed(1);
        for (length, round) in (1..100).flat_map(|length| (0..600).map(move |n| (length, n))) {
            let digit = |_| if round == 0 { b'9' } else { random.u8(b'0'..=b'9') };
            let mut text: Vec<u8> = (0..length).map(digit).collect();
            if round > 300 {
                text[random.usize(..length)] = round as u8;
            }
            let digits = text.iter().all(u8::is_ascii_digit).then_some(&text);
            for from_last in [false, true] {
                let term = |(place, byte): (usize, &u8)| {
                    let term = u64::from(byte - b'0') << u32::from((place % 2 == 0) == from_last);
                    term / 10 + term % 10
                };
                let sum = digits.map(|text| text.iter().rev().enumerate().map(term).sum());
                assert_eq!(luhn_sum(&text, from_last), sum, "{text:?}");
            }
            let number = digits.and_then(|text| str::from_utf8(text).unwrap().parse().ok());
            assert_eq!(decimal(&text), number, "{text:?}");
        }
    }
}
