//! Crockford's base 32 for up to 128 bits, as public IDs, TypeIDs and ULIDs have it.

use alloc::string::String;

use super::typed;
use crate::report::Result;

const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
pub(super) const A_DIGIT: &str = "a digit, or a letter other than U";

/// Appends the last `width` digits of `number`, in small letters.
pub(super) fn write(number: u128, width: usize, out: &mut String) {
    for place in (0..width).rev() {
        out.push(ALPHABET[(number >> (5 * place)) as usize & 31].into());
    }
}

/// The worth of a character exactly as [`write`] gives it.
pub(super) fn strict_digit(c: char) -> Option<u8> {
    let skipped = match c {
        '0'..='9' => return Some(c as u8 - b'0'),
        'a'..='h' => 0,
        'j' | 'k' => 1,
        'm' | 'n' => 2,
        'p'..='t' => 3,
        'v'..='z' => 4,
        _ => return None,
    };
    Some(c as u8 - b'a' + 10 - skipped)
}

/// The number of some characters with their positions. It takes either case, `I` and `L` for 1,
/// and `O` for 0. Fails with `bad_character`.
pub(super) fn read(digits: &mut dyn Iterator<Item = (usize, char)>) -> Result<u128> {
    let (mut number, mut first) = (0_u128, None);
    for (position, found) in digits {
        let digit = match typed::fold(found).to_ascii_lowercase() {
            'o' => Some(0),
            'i' | 'l' => Some(1),
            other => strict_digit(other),
        };
        let digit = digit.ok_or_else(|| typed::bad_character(position, found, A_DIGIT))?;
        let (position, found) = *first.get_or_insert((position, found));
        if number >> 123 != 0 {
            return Err(typed::bad_character(position, found, "0 to 7, to fit 128 bits"));
        }
        number = number << 5 | u128::from(digit);
    }
    Ok(number)
}
