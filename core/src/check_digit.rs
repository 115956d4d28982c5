//! Check digits over strict ASCII. Forgiving input is the job of [`OrderFormat`](crate::OrderFormat).

use crate::{Result, err, typed};

/// A way to compute a check digit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckDigit {
    /// ISO/IEC 7812. It catches every wrong digit, and every swap of neighbours but `09` and `90`.
    Luhn,
    /// Luhn as a widely copied Java routine has it, doubling one place late. It misses nine in ten
    /// swaps of the last two digits, so use it only for numbers already issued with it.
    LuhnShifted,
    /// Damm's quasigroup, which catches every wrong digit and every swap of neighbours.
    Damm,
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

/// A 1 in each byte of a word.
const ONES: u64 = u64::from_ne_bytes([1; 8]);
/// The bytes of a little-endian word that hold the last of eight digits, the third last and so on.
const LAST_AND_ALTERNATE: u64 = 0xff00_ff00_ff00_ff00;

impl CheckDigit {
    /// Every way.
    pub const ALL: [Self; 3] = [Self::Luhn, Self::LuhnShifted, Self::Damm];

    /// The name in a template: `luhn`, `luhn-shifted` or `damm`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Luhn => "luhn",
            Self::LuhnShifted => "luhn-shifted",
            Self::Damm => "damm",
        }
    }

    /// The digit to append to `body`. Fails with `empty` or `bad_character`.
    pub fn check_digit(self, body: &str) -> Result<char> {
        self.of(body.as_bytes()).map(char::from).ok_or_else(|| {
            match body.chars().enumerate().find(|(_, c)| !c.is_ascii_digit()) {
                Some((position, found)) => typed::bad_character(position, found, "a digit, 0 to 9"),
                None => {
                    err!(Empty, "the text is empty; give the digits to compute a check digit for")
                }
            }
        })
    }

    /// Whether `text` is two or more ASCII digits, of which the last checks the others.
    #[inline]
    pub fn is_valid(self, text: &[u8]) -> bool {
        text.split_last().is_some_and(|(&last, body)| self.of(body) == Some(last))
    }

    /// The check digit in ASCII, if `body` is one or more digits.
    #[inline]
    pub(crate) fn of(self, body: &[u8]) -> Option<u8> {
        let digit = match self {
            _ if body.is_empty() => None,
            Self::Luhn => luhn_of(body, LAST_AND_ALTERNATE),
            Self::LuhnShifted => luhn_of(body, !LAST_AND_ALTERNATE),
            Self::Damm => body.iter().try_fold(0, |interim, byte| {
                DAMM[usize::from(interim)].get(usize::from(byte ^ b'0')).copied()
            }),
        };
        Some(b'0' + digit?)
    }
}

/// Works on eight digits at a time, from the right. `doubled` masks the bytes to double.
#[inline(always)]
fn luhn_of(body: &[u8], doubled: u64) -> Option<u8> {
    let (head, words) = body.as_rchunks::<8>();
    let digits = |word: &[u8; 8]| u64::from_le_bytes(*word) ^ (ONES * 0x30);
    // Zeros in front change no sum, so the head is shifted to the end of a word.
    let head = match body.first_chunk() {
        Some(first) => digits(first).unbounded_shl(64 - 8 * head.len() as u32),
        None => head.iter().fold(0, |word, byte| word >> 8 | u64::from(byte ^ b'0') << 56),
    };
    let (mut sum, mut strays) = (0_u64, 0);
    let mut add = |word: u64| {
        strays |= word | word.wrapping_add(ONES * 6);
        let again = word & doubled;
        let from_five = again.wrapping_add(ONES * 3) >> 3 & ONES;
        let terms = word.wrapping_add(again).wrapping_sub(from_five * 9);
        sum += terms.wrapping_mul(ONES) >> 56;
    };
    add(head);
    words.iter().map(digits).for_each(&mut add);
    // Nine times a number is its negative, modulo ten.
    (strays & (ONES * 0xf0) == 0).then_some((sum * 9 % 10) as u8)
}

macro_rules! modules {
    ($($module:ident = $way:ident,)+) => {$(
        #[doc = concat!("[`CheckDigit::", stringify!($way), "`] as plain functions.")]
        pub mod $module {
            use super::{CheckDigit, Result};

            /// The digit to append to `body`. Fails with `empty` or `bad_character`.
            pub fn check_digit(body: &str) -> Result<char> {
                CheckDigit::$way.check_digit(body)
            }

            /// Whether `text` is two or more ASCII digits, of which the last checks the others.
            #[inline]
            pub fn is_valid(text: &str) -> bool {
                CheckDigit::$way.is_valid(text.as_bytes())
            }
        }
    )+};
}

modules! {
    luhn = Luhn,
    luhn_shifted = LuhnShifted,
    damm = Damm,
}
