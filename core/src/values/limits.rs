//! The limits that options and values share, and the errors for passing them.

use core::ops::RangeInclusive;

use crate::{
    err,
    report::{Error, Figure, Given, Name, Result},
};

/// The largest mark.
pub const MAX_MARK: u64 = i64::MAX as u64;
/// The longest time that any option may name. It keeps all sums of times far from overflow.
pub(crate) const DAY_MS: u64 = 86_400_000;
/// The shortest year, month, day, hour and minute, which are the periods of order numbers.
pub(crate) const PERIODS_MS: [u64; 5] = [365 * DAY_MS, 28 * DAY_MS, DAY_MS, 3_600_000, 60_000];
pub(crate) const MAX_NAME: usize = 64;

/// Whether `text` may stand in a store key.
pub(crate) fn is_name(text: &str) -> bool {
    is_node(text) && !text.bytes().any(|byte| byte.is_ascii_uppercase())
}

/// Whether `text` may be an HLC's node, which is a name in either case.
pub(crate) fn is_node(text: &str) -> bool {
    (1..=MAX_NAME).contains(&text.len())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// Checks the number that was given for an option.
pub(crate) fn in_range(option: &str, number: i128, range: RangeInclusive<u64>) -> Result<u64> {
    u64::try_from(number).ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (name, min, max) = (Name(option), *range.start(), *range.end());
        err!(InvalidConfig, "{name} is {}; use {min} to {max}", Given(number))
            .about(&name)
            .outside(number, min, max)
    })
}

/// The error for an option's text that is over `max` characters long.
pub(crate) fn option_too_long(option: &str, max: usize) -> Error {
    err!(InvalidArgument, "{option} is longer than {max} characters")
        .about(&option)
        .with(Figure::MaxLength, max)
}
