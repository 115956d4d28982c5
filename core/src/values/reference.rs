//! Creditor references (ISO 11649), which carry an invoice's number through a bank transfer.

use alloc::string::String;

use super::{check_digit::mod97_of, digits, typed};
use crate::{
    err,
    report::{Figure, Result},
};

const MAX_NUMBER: usize = 21;

/// `RF`, two check digits, and the letters and digits of `number`, of which there are 1 to 21.
/// Fails with `empty`, `bad_character`, `bad_length` or `spreadsheet_damage`.
///
/// ```
/// assert_eq!(tickmint_core::creditor_reference("5390 0754 7034")?, "RF18539007547034");
/// # Ok::<(), tickmint_core::Error>(())
/// ```
pub fn creditor_reference(number: &str) -> Result<String> {
    // Any word may be part of a number, so only a colon or a hash sign ends a label.
    let number = letters_and_digits(number, 0, "")?;
    let mut head = *b"RF00";
    let check = 98 - remainder(&number, &head);
    digits::write(&mut head[2..], check.into());
    Ok(head.into_iter().map(char::from).chain(number.chars()).collect())
}

/// The letters and digits of the number in a reference, as people type it. Fails with a parsing code.
pub fn parse_creditor_reference(text: &str) -> Result<String> {
    let reference = letters_and_digits(text, typed::number_start(text, 2), "RF00")?;
    let (head, number) = reference.split_at(4);
    if remainder(number, head.as_bytes()) != 1 {
        return Err(err!(
            BadCheckDigit,
            "the check digits do not match; look for a wrong or swapped character"
        ));
    }
    Ok(number.into())
}

/// The text in capitals with no separators. It starts like `head`, where `0` is any digit.
fn letters_and_digits(text: &str, label_end: usize, head: &str) -> Result<String> {
    if typed::is_too_long(text) {
        return Err(typed::too_long());
    }
    let (indent, body) = typed::unwrap_labelled(text, label_end);
    let is_digits = |text: &&str| text.bytes().all(|byte| byte.is_ascii_digit());
    let whole = typed::before_zero_fraction(body).filter(is_digits);
    // Without its point, such text would be another number.
    let is_rounded = typed::is_scientific(body) && body.contains(['.', ',', '+']);
    if is_rounded || whole.is_some_and(|whole| whole.len() > typed::SPREADSHEET_DIGITS) {
        return Err(typed::spreadsheet_damage());
    }
    let body = whole.unwrap_or(body);
    let mut plain = String::with_capacity(body.len());
    for (position, found) in typed::without_separators(indent, body) {
        let c = typed::fold(found).to_ascii_uppercase();
        let (fits, expected) = match head.as_bytes().get(plain.len()) {
            _ if matches!(c, '_' | '.' | '/') => continue,
            None => (c.is_ascii_alphanumeric(), "a letter from A to Z or a digit"),
            Some(b'0') => (c.is_ascii_digit(), "a check digit"),
            Some(&letter) => (c == letter.into(), "of the RF that a reference starts with"),
        };
        if !fits {
            return Err(typed::bad_character(position, found, expected));
        }
        plain.push(c);
    }
    let (count, least, most) = (plain.len(), head.len() + 1, head.len() + MAX_NUMBER);
    match count {
        0 => Err(err!(Empty, "there is no number in the text")),
        _ if (least..=most).contains(&count) => Ok(plain),
        _ => Err(err!(
            BadLength,
            "a creditor reference takes {least} to {most} letters and digits, and this has {count}"
        )
        .with(Figure::MaxLength, most)
        .with(Figure::FoundLength, count)),
    }
}

/// The standard moves the first four characters to the end, and counts A as 10 and Z as 35.
fn remainder(number: &str, head: &[u8]) -> u8 {
    let worth = |byte: u8| if byte.is_ascii_digit() { byte - b'0' } else { byte - b'A' + 10 };
    mod97_of(number.bytes().chain(head.iter().copied()).map(worth))
}
