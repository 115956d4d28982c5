//! Printing order numbers. A *stem* is all of a number but its serial and check digit.

use alloc::{string::String, vec::Vec};

use super::{
    format::{DIGIT, MAX_LEN, OrderFormat, date_parts},
    rounding::Rounded,
};
use crate::values::{civil::Civil, digits};

/// All of a number but its serial and check digit.
pub(crate) struct Stem {
    printed: Vec<u8>,
    key: String,
    /// What the digits before the serial come to, where a double would round the whole number.
    rounded: Option<Rounded>,
}

impl Stem {
    pub fn key(&self) -> &str {
        &self.key
    }

    /// How many serials to ask for beyond `count`, for those among them that are never issued.
    pub fn spare_for(&self, count: u64) -> u64 {
        self.rounded.map_or(0, |rounded| rounded.spare_for(count))
    }
}

impl OrderFormat {
    /// The length of the key of a stem.
    pub(crate) fn stem_len(&self) -> usize {
        self.check_start() - self.serial.len()
    }

    /// The key of the stem of a number, as it was issued.
    pub(crate) fn stem_of(&self, number: &str) -> String {
        [&number[..self.serial.start], &number[self.serial.end..self.check_start()]].concat()
    }

    /// The start of the period that is printed in the key of a stem.
    pub(crate) fn period_of_stem(&self, key: &str) -> Option<i64> {
        let mut number = Vec::from(key);
        number.get(..self.serial.start)?;
        number.splice(self.serial.start..self.serial.start, self.serial.clone().map(|_| b'0'));
        number.extend((self.check_start()..self.shape.len()).map(|_| b'0'));
        self.has_shape(&number).then(|| self.read_period(&number).ok()??.to_ms())?
    }

    pub(crate) fn stem(&self, period: i64, fields: &[u64]) -> Stem {
        let mut printed = self.shape.clone();
        let date = self.date.iter().zip(date_parts(Civil::from_ms(period)));
        let fields = self.fields.iter().map(|(_, place)| place).zip(fields.iter().copied());
        for (place, value) in date.chain(fields) {
            digits::write(&mut printed[place.clone()], value);
        }
        let key =
            printed.iter().filter(|&&byte| byte != DIGIT).map(|&byte| char::from(byte)).collect();
        let is_last = self.serial.end == self.check_start();
        let (head, tail) = printed.split_at(self.serial.start);
        let rounded =
            (self.all_digits && is_last).then(|| Rounded::new(head, tail.len())).flatten();
        Stem { printed, key, rounded }
    }

    /// Appends a number to `out`, unless it is one that is never issued.
    pub(crate) fn print(&self, stem: &Stem, serial: u64, out: &mut String) -> bool {
        let mut buffer = [0; MAX_LEN];
        let (number, tail) = self.fill(stem, serial, &mut buffer);
        let issued =
            !self.looks_rounded(number) && !stem.rounded.is_some_and(|head| head.is_target(tail));
        if issued {
            out.push_str(str::from_utf8(number).expect("templates are ASCII"));
        }
        issued
    }

    /// Prints a number into `buffer`. Returns it, and what its serial and check digits come to.
    #[inline]
    pub(super) fn fill<'a>(
        &self,
        stem: &Stem,
        serial: u64,
        buffer: &'a mut [u8; MAX_LEN],
    ) -> (&'a [u8], u64) {
        let number = &mut buffer[..self.shape.len()];
        number.copy_from_slice(&stem.printed);
        digits::write(&mut number[self.serial.clone()], serial);
        let check = self.check_digit(number).map_or(0, u64::from);
        let place = &mut number[self.check_start()..];
        digits::write(place, check);
        let tail = serial * [1, 10, 100][place.len()] + check;
        (number, tail)
    }
}
