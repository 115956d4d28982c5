//! HLC stamps as values and as text.

use core::fmt;

use super::{
    civil::{Civil, Iso},
    limits::{MAX_MARK, is_node},
    typed,
};
use crate::{
    err,
    report::{Figure, Given, Result},
};

/// The low bits of a stamp, which count within a millisecond.
pub(crate) const COUNTER_BITS: u32 = 16;
/// `9` stands for a decimal digit and `f` for a hexadecimal one.
const SHAPE: &[u8] = b"9999-99-99T99:99:99.999Z-ffff";

/// An HLC stamp. It displays as `2023-10-15T14:00:00.000Z-002A-node`, which sorts as stamps do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp<'a> {
    /// Unix milliseconds times 65,536, plus the counter.
    pub value: u64,
    /// The node that issued it, which only the text form holds.
    pub node: Option<&'a str>,
}

impl<'a> Stamp<'a> {
    /// Narrows a host's integer to a stamp. Fails with `invalid_argument`.
    pub fn new(value: i128) -> Result<Self> {
        match u64::try_from(value) {
            Ok(value) => Ok(Self { value, node: None }),
            _ => Err(err!(
                InvalidArgument,
                "{} is not a stamp; stamps are 0 to 2^64-1",
                Given(value)
            )),
        }
    }

    /// Reads the text form, or a stamp's integer in decimal. Fails with a parsing code.
    pub fn parse(text: &'a str) -> Result<Self> {
        if typed::is_too_long(text) {
            return Err(typed::too_long());
        }
        let is_blank = |c| matches!(typed::fold(c), ' ' | '"');
        let indent = text.chars().take_while(|&c| is_blank(c)).count();
        let text = text.trim_matches(is_blank);
        if text.is_empty() {
            return Err(err!(Empty, "there is no stamp in the text"));
        }
        if let Ok(value) = text.parse() {
            return Ok(Self { value, node: None });
        }
        let example = "a stamp looks like 2023-10-15T14:00:00.000Z-002A-node";
        let misfit = SHAPE.iter().zip(text.bytes()).position(|(&shape, byte)| match shape {
            b'9' => !byte.is_ascii_digit(),
            b'f' => !byte.is_ascii_hexdigit(),
            _ => !byte.eq_ignore_ascii_case(&shape),
        });
        let node = match (misfit, text.get(SHAPE.len()..)) {
            (None, None) => {
                let error = err!(BadLength, "the text is too short; {example}");
                let error = error.with(Figure::ExpectedLength, SHAPE.len());
                return Err(error.with(Figure::FoundLength, text.len()));
            }
            (None, Some("")) => None,
            (None, Some(rest)) if rest.strip_prefix('-').is_some_and(is_node) => Some(&rest[1..]),
            _ => {
                let position = indent + misfit.unwrap_or(SHAPE.len());
                let error =
                    err!(BadCharacter, "the text goes wrong at position {position}; {example}");
                return Err(error.at(position));
            }
        };
        let number = |start: usize, end: usize, radix: u32| {
            text[start..end]
                .chars()
                .filter_map(|c| c.to_digit(radix))
                .fold(0, |high, digit| high * radix + digit)
        };
        let two = |start| number(start, start + 2, 10) as u8;
        let civil = Civil {
            year: number(0, 4, 10) as i32,
            month: two(5),
            day: two(8),
            hour: two(11),
            minute: two(14),
            second: two(17),
        };
        let second_ms = civil.to_ms().and_then(|ms| u64::try_from(ms).ok());
        let Some(second_ms) = second_ms.filter(|&ms| ms < MAX_MARK >> COUNTER_BITS) else {
            return Err(
                err!(BadDate, "{} is not a time that a stamp can hold", &text[..24]).at(indent)
            );
        };
        let unix_ms = second_ms + u64::from(number(20, 23, 10));
        Ok(Self { value: unix_ms << COUNTER_BITS | u64::from(number(25, 29, 16)), node })
    }

    /// The highest of a batch of stamps, or 0 if there are none. One update with it takes in all
    /// of them or none. Fails with the first error among them, which gains the figure `index`.
    pub fn highest(stamps: impl IntoIterator<Item = Result<u64>>) -> Result<u64> {
        stamps.into_iter().enumerate().try_fold(0, |highest: u64, (index, stamp)| {
            Ok(highest.max(stamp.map_err(|error| error.in_list(index))?))
        })
    }

    /// The time part.
    pub fn unix_ms(self) -> i64 {
        (self.value >> COUNTER_BITS) as i64
    }

    /// The counter part.
    pub fn counter(self) -> u16 {
        self.value as u16
    }
}

impl fmt::Display for Stamp<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Each `write!` here would add a twentieth to the time of `now_text`.
        let digit = |shift: u16| b"0123456789ABCDEF"[usize::from(self.counter() >> shift & 15)];
        let middle = [b'-', digit(12), digit(8), digit(4), digit(0), b'-'];
        let middle = &middle[..5 + usize::from(self.node.is_some())];
        fmt::Display::fmt(&Iso(self.unix_ms()), f)?;
        f.write_str(str::from_utf8(middle).map_err(|_| fmt::Error)?)?;
        f.write_str(self.node.unwrap_or_default())
    }
}
