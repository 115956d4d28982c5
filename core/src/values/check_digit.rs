//! Check digits over strict ASCII. Forgiving input is the job of [`OrderFormat`](crate::OrderFormat).

use alloc::string::String;

use super::{
    digits::{self, luhn_sum},
    typed,
};
use crate::{
    err,
    report::{Name, Result},
};

/// A way to compute a check digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CheckDigit {
    /// ISO/IEC 7812. It catches every wrong digit, and every swap of neighbours but `09` and `90`.
    Luhn,
    /// Luhn as a widely copied Java routine has it, doubling one place late. It misses nine in ten
    /// swaps of the last two digits, so use it only for numbers already issued with it.
    LuhnShifted,
    /// Damm's quasigroup, which catches every wrong digit and every swap of neighbours.
    Damm,
    /// ISO 7064 MOD 97-10, as in an IBAN. Its two digits catch every wrong digit, every swap of
    /// neighbours, and 99 in 100 of all other typos.
    Mod97,
    /// The digit of GS1's barcodes. It catches every wrong digit, and every swap of neighbours
    /// that do not differ by five.
    Gs1,
    /// Verhoeff's dihedral group, which catches every wrong digit and every swap of neighbours.
    Verhoeff,
}

const DAMM: [[u8; 10]; 10] = [
    [0, 3, 1, 7, 5, 9, 8, 6, 4, 2],
    [7, 0, 9, 2, 1, 5, 4, 8, 6, 3],
    [4, 2, 0, 6, 8, 7, 1, 3, 5, 9],
    [1, 7, 5, 0, 9, 8, 3, 4, 2, 6],
    [6, 1, 2, 3, 0, 4, 5, 9, 7, 8],
    [3, 6, 7, 4, 2, 0, 9, 5, 8, 1],
    [5, 8, 6, 9, 7, 2, 0, 1, 3, 4],
    [8, 9, 4, 5, 3, 6, 2, 0, 1, 7],
    [9, 4, 3, 8, 6, 1, 7, 2, 0, 5],
    [2, 5, 8, 1, 4, 3, 6, 7, 9, 0],
];

impl CheckDigit {
    /// Every way.
    pub const ALL: [Self; 6] =
        [Self::Luhn, Self::LuhnShifted, Self::Damm, Self::Mod97, Self::Gs1, Self::Verhoeff];

    /// The name in a template, such as `luhn-shifted`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Luhn => "luhn",
            Self::LuhnShifted => "luhn-shifted",
            Self::Damm => "damm",
            Self::Mod97 => "mod97",
            Self::Gs1 => "gs1",
            Self::Verhoeff => "verhoeff",
        }
    }

    /// How many check digits there are: two for `mod97`, and otherwise one.
    pub fn width(self) -> usize {
        1 + usize::from(self == Self::Mod97)
    }

    /// The digits to append to `body`. Fails with `empty` or `bad_character`.
    pub fn check_digits(self, body: &str) -> Result<String> {
        let text = &mut [0; 2][..self.width()];
        digits::write(text, self.of_text(body)?.into());
        Ok(text.iter().map(|&byte| char::from(byte)).collect())
    }

    /// The same as one character. For `mod97`, which has two, it fails with `invalid_argument`.
    pub fn check_digit(self, body: &str) -> Result<char> {
        if self.width() > 1 {
            return Err(err!(
                InvalidArgument,
                "mod97 has two check digits; use {}",
                Name("check_digits")
            ));
        }
        Ok(char::from(b'0' + self.of_text(body)?))
    }

    /// Whether `text` is ASCII digits alone: one or more, and then their check digits.
    #[inline(always)]
    pub fn is_valid(self, text: &[u8]) -> bool {
        match self {
            Self::Luhn => {
                text.len() > 1 && matches!(luhn_sum(text, false), Some(sum) if sum % 10 == 0)
            }
            _ => self.ends_in_check(text),
        }
    }

    fn ends_in_check(self, text: &[u8]) -> bool {
        let (body, check) = text.split_at(text.len().saturating_sub(self.width()));
        // The standard tests only the remainder, so 00, 01 and 99 pass for 97, 98 and 02.
        let found =
            check.iter().fold(0_u8, |high, byte| high.wrapping_mul(10).wrapping_add(byte & 15));
        check.iter().all(u8::is_ascii_digit)
            && self.of(body).is_some_and(|check| check % 97 == found % 97)
    }

    fn of_text(self, body: &str) -> Result<u8> {
        self.of(body.as_bytes()).ok_or_else(|| {
            match body.chars().enumerate().find(|(_, c)| !c.is_ascii_digit()) {
                Some((position, found)) => typed::bad_character(position, found, "a digit, 0 to 9"),
                None => {
                    err!(Empty, "the text is empty; give the digits to compute a check digit for")
                }
            }
        })
    }

    /// The check digits as a number, if `body` is one or more digits.
    #[inline]
    pub(crate) fn of(self, body: &[u8]) -> Option<u8> {
        let digits = body.iter().map(|byte| byte ^ b'0');
        // Nine times a number is its negative, modulo ten.
        let negative = |sum: u64| (sum * 9 % 10) as u8;
        match self {
            _ if body.is_empty() => None,
            Self::Luhn | Self::LuhnShifted => luhn_sum(body, self == Self::Luhn).map(negative),
            _ if !body.iter().all(u8::is_ascii_digit) => None,
            Self::Damm => Some(
                digits.fold(0, |interim, digit| DAMM[usize::from(interim)][usize::from(digit)]),
            ),
            Self::Mod97 => Some(98 - (u32::from(mod97_of(digits)) * 100 % 97) as u8),
            Self::Gs1 => {
                let term = |(place, digit): (usize, u8)| u64::from(digit) * [3, 1][place % 2];
                Some(negative(digits.rev().enumerate().map(term).sum()))
            }
            Self::Verhoeff => Some(verhoeff_of(body)),
        }
    }
}

/// The remainder by 97 of some numbers below 100, written one after another.
pub(super) fn mod97_of(numbers: impl Iterator<Item = u8>) -> u8 {
    let append = |high: u64, low: u8| {
        // It divides only when the next digits might not fit.
        let high = if high >> 56 == 0 { high } else { high % 97 };
        high * if low < 10 { 10 } else { 100 } + u64::from(low)
    };
    (numbers.fold(0, append) % 97) as u8
}

/// Digits stand for the symmetries of a pentagon: 0 to 4 turn it, and 5 to 9 mirror it.
fn verhoeff_of(body: &[u8]) -> u8 {
    /// A digit goes through this once for each place after it. Eight times give the digit back.
    const STEP: [u8; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    let product = body.iter().rev().enumerate().fold(0, |product: u8, (place, byte)| {
        let digit = (0..=place % 8).fold(byte ^ b'0', |digit, _| STEP[usize::from(digit)]);
        let turn = if product < 5 { product + digit } else { product + 10 - digit };
        turn % 5 + 5 * u8::from((product < 5) != (digit < 5))
    });
    if product < 5 { (5 - product) % 5 } else { product }
}

macro_rules! modules {
    ($($module:ident = $way:ident, $compute:ident -> $digits:ty;)+) => {$(
        #[doc = concat!("[`CheckDigit::", stringify!($way), "`] as plain functions.")]
        pub mod $module {
            use super::{CheckDigit, Result};

            /// What to append to `body`. Fails with `empty` or `bad_character`.
            pub fn $compute(body: &str) -> Result<$digits> {
                CheckDigit::$way.$compute(body)
            }

            /// Whether `text` is ASCII digits alone: one or more, and then their check.
            #[inline]
            pub fn is_valid(text: &str) -> bool {
                CheckDigit::$way.is_valid(text.as_bytes())
            }
        }
    )+};
}

modules! {
    luhn = Luhn, check_digit -> char;
    luhn_shifted = LuhnShifted, check_digit -> char;
    damm = Damm, check_digit -> char;
    mod97 = Mod97, check_digits -> super::String;
    gs1 = Gs1, check_digit -> char;
    verhoeff = Verhoeff, check_digit -> char;
}
