//! Text forms of an ID, in both directions.
//!
//! Every alphabet is in ASCII order, so texts of one width sort bytewise like their numbers.

use core::{fmt, ops::Deref, str::FromStr};

use crate::{Error, Result, err, typed};

/// The digits of `u64::MAX` in decimal, the longest form.
const MAX_WIDTH: usize = 20;

const DECIMAL: &[u8; 10] = b"0123456789";
const BASE32: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const BASE36: &[u8; 36] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const BASE62: &[u8; 62] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// A way to write an ID as text.
///
/// ```
/// use tickmint_core::TextForm;
///
/// assert_eq!(&*TextForm::Base32.encode(38390726480144748, true), "0123456789ABC");
/// assert_eq!(TextForm::Base32.decode(" ol234-56789-abc\n")?, 38390726480144748);
/// # Ok::<(), tickmint_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextForm {
    /// Digits; 20 at fixed width.
    Decimal,
    /// Digits and small letters, read in either case; 13 at fixed width.
    Base36,
    /// Digits, capitals, then small letters, where case matters; 11 at fixed width.
    Base62,
    /// Crockford's base 32 in capitals; 13 at fixed width. Reading takes either case, `I` and `L`
    /// for 1, `O` for 0, and hyphens between digits.
    Base32,
}

impl TextForm {
    /// Every form.
    pub const ALL: [Self; 4] = [Self::Decimal, Self::Base36, Self::Base62, Self::Base32];

    /// The name that hosts use, such as `base62`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Decimal => "decimal",
            Self::Base36 => "base36",
            Self::Base62 => "base62",
            Self::Base32 => "base32",
        }
    }

    /// The length of the longest text, which is that of every fixed-width one.
    pub fn width(self) -> usize {
        match self {
            Self::Decimal => MAX_WIDTH,
            Self::Base36 | Self::Base32 => 13,
            Self::Base62 => 11,
        }
    }

    /// Writes `id`. With `fixed_width`, zeros in front make the texts sort like the numbers.
    pub fn encode(self, id: u64, fixed_width: bool) -> IdText {
        let mut text = match self {
            Self::Decimal => IdText::new(id, DECIMAL),
            Self::Base36 => IdText::new(id, BASE36),
            Self::Base62 => IdText::new(id, BASE62),
            Self::Base32 => IdText::new(id, BASE32),
        };
        if fixed_width {
            text.start = MAX_WIDTH - self.width();
        }
        text
    }

    /// Reads an ID of any width, passing over blanks, quotes and invisible marks around it.
    ///
    /// Fails with `empty`, `bad_character` (with its position), `bad_length` past 256 characters,
    /// `spreadsheet_damage` for a decimal such as `1.75929E+17`, and `invalid_argument` for a
    /// number past 64 bits.
    pub fn decode(self, text: &str) -> Result<u64> {
        if typed::is_too_long(text) {
            return Err(typed::too_long());
        }
        let (indent, body) = typed::unwrap(text);
        if body.is_empty() {
            return Err(err!(Empty, "the text is empty; give an ID in {self}"));
        }
        let mut id = Some(0_u64);
        for (position, found) in (indent..).zip(body.chars()) {
            let byte = u8::try_from(typed::fold(found)).unwrap_or_default();
            match self.digit(byte) {
                Some(digit) => {
                    id = id.and_then(|id| id.checked_mul(self.radix())?.checked_add(digit.into()))
                }
                // A hyphen in front is refused: it is more likely the sign of a negative number.
                None if self == Self::Base32 && byte == b'-' && position > indent => {}
                None if self == Self::Decimal && typed::is_scientific(body) => {
                    return Err(typed::spreadsheet_damage());
                }
                None => {
                    return Err(typed::bad_character(
                        position,
                        found,
                        &alloc::format!("a {self} digit"),
                    ));
                }
            }
        }
        id.ok_or_else(|| {
            err!(
                InvalidArgument,
                "the number does not fit in 64 bits; the largest ID in {self} is {}",
                self.encode(u64::MAX, false)
            )
        })
    }

    fn radix(self) -> u64 {
        match self {
            Self::Decimal => 10,
            Self::Base36 => 36,
            Self::Base62 => 62,
            Self::Base32 => 32,
        }
    }

    fn digit(self, byte: u8) -> Option<u8> {
        match (self, byte) {
            (_, b'0'..=b'9') => Some(byte - b'0'),
            (Self::Base36 | Self::Base62, b'A'..=b'Z') => Some(byte - b'A' + 10),
            (Self::Base36, b'a'..=b'z') => Some(byte - b'a' + 10),
            (Self::Base62, b'a'..=b'z') => Some(byte - b'a' + 36),
            (Self::Base32, _) => match byte.to_ascii_uppercase() {
                b'O' => Some(0),
                b'I' | b'L' => Some(1),
                capital => BASE32.iter().position(|&c| c == capital).map(|i| i as u8),
            },
            _ => None,
        }
    }
}

impl FromStr for TextForm {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        (Self::ALL.into_iter().find(|form| form.name() == name)).ok_or_else(|| {
            err!(
                InvalidArgument,
                "there is no such text form; use decimal, base36, base62 or base32"
            )
        })
    }
}

impl fmt::Display for TextForm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// An ID as text, held on the stack. It dereferences to `&str`.
#[derive(Clone, Copy, Debug)]
pub struct IdText {
    /// Right-aligned digits, with zeros in front.
    digits: [u8; MAX_WIDTH],
    start: usize,
}

impl IdText {
    /// A constant radix turns each division into a multiplication, and taking two digits a step
    /// halves the chain of multiplications that wait for one another.
    fn new<const RADIX: usize>(mut id: u64, alphabet: &[u8; RADIX]) -> Self {
        let square = (RADIX * RADIX) as u64;
        let mut digits = [b'0'; MAX_WIDTH];
        let mut start = MAX_WIDTH;
        loop {
            let pair = (id % square) as usize;
            id /= square;
            start -= 2;
            digits[start] = alphabet[pair / RADIX];
            digits[start + 1] = alphabet[pair % RADIX];
            if id == 0 {
                start += usize::from(pair < RADIX);
                return Self { digits, start };
            }
        }
    }

    /// The text as ASCII bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.digits[self.start..]
    }
}

impl Deref for IdText {
    type Target = str;

    fn deref(&self) -> &str {
        core::str::from_utf8(self.as_bytes()).expect("every alphabet is ASCII")
    }
}

impl fmt::Display for IdText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}
