//! Crockford's base 32 for up to 128 bits, as public IDs, TypeIDs and ULIDs have it.

use alloc::string::String;

use super::{text::values, typed};
use crate::report::Result;

/// The digits of 128 bits.
pub(super) const MAX_WIDTH: usize = 26;
pub(super) const SMALL: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
/// What each byte is worth in either case, with `I` and `L` for 1 and `O` for 0.
const WORTH: &[u8; 256] = &values(SMALL);

/// Appends the last `width` digits of `number`.
#[inline]
pub(super) fn write(number: u128, width: usize, alphabet: &[u8; 32], out: &mut String) {
    let mut digits = [0; MAX_WIDTH];
    for (place, digit) in digits.iter_mut().rev().enumerate() {
        *digit = alphabet[(number >> (5 * place)) as usize & 31];
    }
    out.push_str(str::from_utf8(&digits[MAX_WIDTH - width..]).unwrap_or_default());
}

/// Whether `byte` is one of [`SMALL`].
#[inline]
pub(super) fn is_small(byte: u8) -> bool {
    SMALL[usize::from(WORTH[usize::from(byte)] & 31)] == byte
}

/// The number that `text` is, if it is `WIDTH` digits alone and fits.
#[inline]
pub(super) fn read_plain<const WIDTH: usize>(text: &[u8]) -> Option<u128> {
    let (text, mut seen) = (<&[u8; WIDTH]>::try_from(text).ok()?, 0);
    // Twelve digits fit a word, and the strays are gathered to keep branches out of the loop.
    let mut word = |digits: &[u8]| {
        digits.iter().fold(0, |high: u64, &byte| {
            seen |= WORTH[usize::from(byte)];
            high << 5 | u64::from(WORTH[usize::from(byte)])
        })
    };
    let (head, words) = text.as_rchunks::<12>();
    let first = word(head);
    let number =
        words.iter().fold(first.into(), |high: u128, low| high << 60 | u128::from(word(low)));
    (seen < 32 && (WIDTH < MAX_WIDTH || first < 256)).then_some(number)
}

/// The number of some typed characters with their positions. Fails with `bad_character`.
pub(super) fn read(digits: &mut dyn Iterator<Item = (usize, char)>) -> Result<u128> {
    let (mut number, mut first) = (0_u128, None);
    for (position, found) in digits {
        let Some(&digit @ ..32) = WORTH.get(typed::fold(found) as usize) else {
            return Err(typed::bad_character(position, found, "a digit, or a letter other than U"));
        };
        let (position, found) = *first.get_or_insert((position, found));
        if number >> 123 != 0 {
            return Err(typed::bad_character(position, found, "0 to 7, to fit 128 bits"));
        }
        number = number << 5 | u128::from(digit);
    }
    Ok(number)
}
