//! Text as people type, paste and export it. Every parser reads its input through these.

use crate::{
    err,
    report::{Error, Figure},
};

const MAX_CHARS: usize = 256;
/// A spreadsheet keeps this many digits, and zeroes the rest.
pub(crate) const SPREADSHEET_DIGITS: usize = 15;

/// The zeros of the scripts whose digits a keyboard may give: Arabic, Persian, the Indic scripts
/// from Devanagari to Malayalam, Thai, Lao, Myanmar and Khmer.
const ZEROS: [u16; 15] = [
    0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0,
    0x1040, 0x17e0,
];

pub(crate) fn is_too_long(text: &str) -> bool {
    text.len() > MAX_CHARS && text.chars().nth(MAX_CHARS).is_some()
}

pub(crate) fn too_long() -> Error {
    err!(BadLength, "the text is over {MAX_CHARS} characters long; give one value alone")
        .with(Figure::MaxLength, MAX_CHARS)
}

/// The ASCII character that `c` stands for: a space for anything blank or invisible, a hyphen for
/// any dash, a quote for East Asian brackets, and so on. Other characters stay as they are.
#[inline]
pub(crate) fn fold(c: char) -> char {
    let ascii = |code: u32| char::from(code as u8);
    match u32::from(c) {
        0x20..=0x7e => c,
        0x09..=0x0d | 0x1c..=0x1f | 0x85 | 0xa0 | 0xad | 0x34f | 0x61c | 0x1680 | 0x180e => ' ',
        0x2000..=0x200f => ' ',
        0x2028..=0x202f | 0x205f..=0x2069 | 0x3000 | 0xfe00..=0xfe0f | 0xfeff => ' ',
        0x2010..=0x2015 | 0x2043 | 0x2212 | 0x30fc | 0xfe58 | 0xfe63 | 0xff70 => '-',
        0xab | 0xbb | 0x2018..=0x201f | 0x3008..=0x3011 | 0x3014..=0x301b => '"',
        0x2116 => '#',
        0x3002 => '.',
        code @ 0xff01..=0xff5e => ascii(code - 0xfee0),
        code => {
            let mut digits = ZEROS.iter().map(|&zero| code.wrapping_sub(zero.into()));
            digits.find(|&digit| digit < 10).map_or(c, |digit| ascii(0x30 + digit))
        }
    }
}

pub(crate) fn is_separator(c: char) -> bool {
    matches!(fold(c), ' ' | '-')
}

/// The characters of `body` other than blanks and dashes, with their positions from `indent` on.
pub(crate) fn without_separators(indent: usize, body: &str) -> impl Iterator<Item = (usize, char)> {
    (indent..).zip(body.chars()).filter(|&(_, c)| !is_separator(c))
}

/// Takes off what surrounds a value: blanks, quotes, brackets, the text markers of spreadsheets and
/// exports, the punctuation of a sentence, and a label. Returns how many characters went from the
/// front, and the rest.
///
/// A label has letters and no digits, and ends in `:`, `#` or `=`. Within the first `words_end`
/// bytes, where the caller knows that the value has not begun, it may end as any word does.
/// Markup and commands are no label, since programs store and show text that was found valid.
pub(crate) fn unwrap_labelled(text: &str, words_end: usize) -> (usize, &str) {
    let (mut indent, mut start, mut has_letter) = (0, 0, false);
    // A slash ends a word only in a link. Elsewhere it may belong to another format's prefix.
    let (mut is_link, mut previous) = (false, '/');
    for (position, (index, found)) in text.char_indices().enumerate() {
        let (c, next) = (fold(found), index + found.len_utf8());
        if matches!(c, '0'..='9' | '\0'..='\x1f' | '!' | '$' | '&' | ';' | '>' | '\\' | '|' | '}') {
            break;
        }
        is_link |= c == '/' && previous == '/';
        // Chinese, Japanese and Korean words need no blank after them.
        let is_unspaced = matches!(c, '\u{3040}'..='\u{d7a3}');
        has_letter |= is_unspaced || matches!(c, 'A'..='Z' | 'a'..='z' | '\u{c0}'..='\u{1fff}');
        let opens = matches!(c, ' ' | '"' | '\'' | '`' | '#' | '=' | '(' | '[' | '{' | '<');
        let ends_word =
            next <= words_end && (opens || is_unspaced || c == '.' || is_link && c == '/');
        if opens && index == start || has_letter && (ends_word || matches!(c, ':' | '#' | '=')) {
            (indent, start) = (position + 1, next);
        }
        if c == '<' {
            break;
        }
        previous = c;
    }
    let closes = |c| {
        matches!(
            fold(c),
            ' ' | '"' | '\'' | '`' | '.' | ',' | ';' | '!' | '?' | ')' | ']' | '}' | '>'
        )
    };
    (indent, text.get(start..).unwrap_or_default().trim_end_matches(closes))
}

/// [`unwrap_labelled`] for a value that has this many letters before its first digit.
pub(crate) fn unwrap_number(text: &str, letters: usize) -> (usize, &str) {
    unwrap_labelled(text, number_start(text, letters))
}

/// The byte at which such a value starts, or 0 if there is no digit.
pub(crate) fn number_start(text: &str, letters: usize) -> usize {
    let first_digit = text.char_indices().find(|&(_, c)| fold(c).is_ascii_digit());
    let (mut start, mut letters) = (first_digit.map_or(0, |(index, _)| index), letters);
    for (index, c) in text.get(..start).unwrap_or_default().char_indices().rev() {
        if letters == 0 {
            break;
        }
        (start, letters) = (index, letters - usize::from(fold(c).is_ascii_alphabetic()));
    }
    start
}

/// The number before the `.0` or `.00` that a float is printed with, with either decimal mark.
pub(crate) fn before_zero_fraction(body: &str) -> Option<&str> {
    match body.as_bytes() {
        [whole @ .., b'.' | b',', b'0'] | [whole @ .., b'.' | b',', b'0', b'0'] => {
            body.get(..whole.len())
        }
        _ => None,
    }
}

/// Whether `body` looks like `1.75929E+17`, with either decimal mark.
pub(crate) fn is_scientific(body: &str) -> bool {
    let digits = |text: &[u8]| text.iter().all(u8::is_ascii_digit);
    let mut halves = body.as_bytes().splitn(2, |byte| matches!(byte, b'e' | b'E'));
    let (Some([b'0'..=b'9', fraction @ ..]), Some([b'+', exponent @ ..] | exponent)) =
        (halves.next(), halves.next())
    else {
        return false;
    };
    let fraction = match fraction {
        [b'.' | b',', decimals @ ..] => digits(decimals),
        other => other.is_empty(),
    };
    fraction && matches!(exponent.len(), 1..=3) && digits(exponent)
}

pub(crate) fn spreadsheet_damage() -> Error {
    err!(
        SpreadsheetDamage,
        "the number was rounded, probably by a spreadsheet, and its last digits are lost; export \
         it again as text"
    )
}

pub(crate) fn bad_character(position: usize, found: char, expected: &str) -> Error {
    // The code point names the character safely in any terminal or log, visible or not.
    let shown = if found.is_ascii_graphic() { found } else { '?' };
    let (count, code) = (position + 1, u32::from(found));
    err!(BadCharacter, "character {count} ('{shown}', U+{code:04X}) should be {expected}")
        .at(position)
}
