//! Where the parts of an order number stand, and which period a time belongs to.

use alloc::{string::String, vec::Vec};
use core::{fmt, ops::Range};

use crate::{
    err,
    report::{Figure, Given, Result},
    values::{
        check_digit::CheckDigit,
        civil::{Civil, Iso},
        limits::PERIODS_MS,
        typed::SPREADSHEET_DIGITS,
    },
};

/// The longest template, and the longest printed number.
pub(super) const MAX_LEN: usize = 128;
/// Stands in [`OrderFormat::shape`] for a digit.
pub(super) const DIGIT: u8 = 0;

/// What order numbers look like.
///
/// ```
/// let format = tickmint_core::OrderFormat::new("SO{YYYYMMDD}-{shop:3}{serial:4}")?;
/// let order = format.parse(" so 20231015 007 0042")?;
/// assert_eq!((order.text.as_str(), order.serial), ("SO20231015-0070042", 42));
/// # Ok::<(), tickmint_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OrderFormat {
    pub(super) template: String,
    /// A byte for each printed character: the literal, or [`DIGIT`].
    pub(super) shape: Vec<u8>,
    /// Where year, month, day, hour and minute stand, as far as the period goes.
    pub(super) date: Vec<Range<usize>>,
    pub(super) fields: Vec<(String, Range<usize>)>,
    pub(super) serial: Range<usize>,
    /// It comes last, and covers every digit before it.
    pub(super) check: Option<CheckDigit>,
    pub(super) all_digits: bool,
}

impl OrderFormat {
    /// The template that it was made from.
    pub fn template(&self) -> &str {
        &self.template
    }

    /// The length of every number.
    pub fn printed_len(&self) -> usize {
        self.shape.len()
    }

    /// The highest serial. The lowest is 1.
    pub fn max_serial(&self) -> u64 {
        largest(&self.serial)
    }

    pub(crate) fn serial_len(&self) -> usize {
        self.serial.len()
    }

    /// The names of the fields that each call gives a value for.
    pub fn field_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|(name, _)| name.as_str())
    }

    /// A call's values in the order of the fields.
    pub(crate) fn field_values(&self, given: &[(&str, i128)]) -> Result<Vec<u64>> {
        let template = &self.template;
        if let Some((name, _)) =
            given.iter().find(|(name, _)| self.field_names().all(|f| f != *name))
        {
            return Err(err!(InvalidArgument, "{template} has no field '{name:.64}'")
                .about(&format_args!("{name:.64}")));
        }
        let value = |(name, place): &(String, Range<usize>)| {
            let most = largest(place);
            let mut values = given.iter().filter(|(other, _)| other == name);
            match (values.next(), values.next()) {
                (Some(&(_, value)), None) if (0..=most.into()).contains(&value) => Ok(value as u64),
                (Some((_, value)), None) => {
                    Err(err!(InvalidArgument, "{name} is {}; use 0 to {most}", Given(*value))
                        .about(name)
                        .outside(*value, 0, most))
                }
                _ => Err(err!(
                    InvalidArgument,
                    "{template} needs one value for {name}, from 0 to {most}"
                )
                .about(name)
                .with(Figure::Min, 0)
                .with(Figure::Max, most)),
            }
        };
        self.fields.iter().map(value).collect()
    }

    /// The length of the shortest period, if there is a date.
    pub(crate) fn period_ms(&self) -> Option<i64> {
        Some(*PERIODS_MS.get(self.date.len().checked_sub(1)?)? as i64)
    }

    /// The start of the period that holds a local time. With no date there is one period, 0.
    pub(crate) fn period(&self, local_ms: i64) -> Result<i64> {
        let Some(year) = self.date.first() else { return Ok(0) };
        let (now, last_year) =
            (Civil::from_ms(local_ms), if year.len() == 2 { 2099 } else { 9999 });
        let start = period_start(&date_parts(now)[..self.date.len()]).to_ms();
        start.filter(|_| (2000..=last_year).contains(&now.year)).ok_or_else(|| {
            err!(
                TimeOutOfRange,
                "the clock reads {}, and this format holds the years 2000 to {last_year}; the \
                 clock must give Unix milliseconds",
                Iso(local_ms)
            )
        })
    }

    /// The start of the period after the one that begins at `start`.
    pub(crate) fn period_after(&self, start: i64) -> i64 {
        // A quarter more than the shortest period covers the longest.
        let inside = self.period_ms().and_then(|ms| self.period(start + ms + ms / 4).ok());
        inside.unwrap_or(i64::MAX)
    }

    /// Where the check digits start, or the end if there are none.
    pub(super) fn check_start(&self) -> usize {
        self.shape.len() - self.check.map_or(0, CheckDigit::width)
    }

    /// What the check digits of `number` should come to, if the format has any.
    pub(super) fn check_digit(&self, number: &[u8]) -> Option<u8> {
        let (check, body) = (self.check?, &number[..self.check_start()]);
        if self.all_digits {
            return check.of(body);
        }
        let (mut digits, mut count) = ([0; MAX_LEN], 0);
        for &byte in body.iter().filter(|byte| byte.is_ascii_digit()) {
            digits[count] = byte;
            count += 1;
        }
        check.of(&digits[..count])
    }

    /// Whether some serials are never issued, because a spreadsheet or a double would round other
    /// numbers to theirs. Such a format cannot number invoices without gaps.
    pub fn skips_serials(&self) -> bool {
        self.all_digits && self.shape.len() > SPREADSHEET_DIGITS
    }

    /// Whether numbers that a spreadsheet could have left are never issued. Below 18 digits, that
    /// would cost too many serials.
    fn avoids_rounded(&self) -> bool {
        self.all_digits && self.shape.len() >= 18 && self.serial.end > SPREADSHEET_DIGITS
    }

    /// Whether `number` is what a spreadsheet leaves of a longer one.
    pub(super) fn looks_rounded(&self, number: &[u8]) -> bool {
        self.avoids_rounded() && number[SPREADSHEET_DIGITS..].iter().all(|&byte| byte == b'0')
    }
}

fn largest(place: &Range<usize>) -> u64 {
    10_u64.pow(place.len() as u32) - 1
}

pub(super) fn date_parts(time: Civil) -> [u64; 5] {
    [time.year as u64, time.month.into(), time.day.into(), time.hour.into(), time.minute.into()]
}

/// The first moment of the period whose year, month and so on are `parts`.
pub(super) fn period_start(parts: &[u64]) -> Civil {
    let part = |index: usize, first: u8| parts.get(index).map_or(first, |&value| value as u8);
    let year = parts[0] as i32;
    Civil {
        year,
        month: part(1, 1),
        day: part(2, 1),
        hour: part(3, 0),
        minute: part(4, 0),
        second: 0,
    }
}

impl fmt::Display for OrderFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.template)
    }
}
