//! Reading a template.

use alloc::vec::Vec;
use core::{ops::Range, str::FromStr};

use super::format::{DIGIT, MAX_LEN, OrderFormat};
use crate::{
    err,
    report::{Error, Result},
    values::{check_digit::CheckDigit, digits, limits::option_too_long},
};

const DEFAULT_TEMPLATE: &str = "{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}";
/// Each date code, with its place among year, month, day, hour and minute.
const DATE_CODES: [(&str, usize); 6] =
    [("YYYY", 0), ("YY", 0), ("MM", 1), ("DD", 2), ("HH", 3), ("mm", 4)];
/// The widest field whose values are all exact in a JavaScript number.
const MAX_WIDTH: usize = 15;

type Date = [Option<Range<usize>>; 5];

impl OrderFormat {
    /// Reads a template such as `SO{YYYYMMDD}{shop:3}{serial:8}{damm}`.
    ///
    /// It has one `{serial:N}`, and may have a date from the year down to the minute (`YYYY` or
    /// `YY`, `MM`, `DD`, `HH`, `mm`), fields `{name:N}`, literals (ASCII letters, digits and
    /// `- _ . /`), and at its end the name of a [`CheckDigit`], such as `{luhn}`.
    /// Fails with `invalid_config`, or `invalid_argument` past 128 characters.
    pub fn new(template: &str) -> Result<Self> {
        if template.len() > MAX_LEN {
            return Err(option_too_long("template", MAX_LEN));
        }
        let template = template.trim_ascii();
        let mut format = Self {
            template: template.into(),
            shape: Vec::new(),
            date: Vec::new(),
            fields: Vec::new(),
            serial: 0..0,
            check: None,
            all_digits: false,
        };
        let (mut rest, mut date) = (template, Date::default());
        while !rest.is_empty() {
            let position = template.len() - rest.len();
            rest = format.read_part(rest, &mut date).map_err(|fault| {
                err!(
                    InvalidConfig,
                    "the template goes wrong at character {}: {fault}",
                    position + 1
                )
                .at(position)
            })?;
        }
        format.date = date.iter().map_while(Clone::clone).collect();
        format.all_digits = format.shape.iter().all(|&byte| byte == DIGIT || byte.is_ascii_digit());
        let is_punctuation = |end: Option<&u8>| end.is_some_and(u8::is_ascii_punctuation);
        let fault = if format.serial.is_empty() {
            "needs a serial, such as {serial:6}"
        } else if format.date.len() != date.iter().flatten().count() {
            "leaves a gap in its date, which would then recur; go from the year down (MM is the month, mm the minute)"
        } else if is_punctuation(format.shape.first()) || is_punctuation(format.shape.last()) {
            "must not start or end with punctuation"
        } else if format.shape.len() > MAX_LEN {
            "prints over 128 characters"
        } else {
            return Ok(format);
        };
        Err(err!(InvalidConfig, "the template {fault}"))
    }

    /// Reads one literal or one pair of braces, and returns what follows.
    fn read_part<'a>(&mut self, text: &'a str, date: &mut Date) -> Result<&'a str, &'static str> {
        let bytes = text.as_bytes();
        match bytes[0] {
            _ if self.check.is_some() => return Err("the check digit must come last"),
            b'{' => {}
            byte if byte.is_ascii_alphanumeric() || b"-_./".contains(&byte) => {
                self.shape.push(byte);
                return Ok(&text[1..]);
            }
            _ => return Err("literals are ASCII letters, digits and - _ . /"),
        }
        let end = (1..bytes.len()).find(|&index| matches!(bytes[index], b'{' | b'}'));
        let end = end.filter(|&end| bytes[end] == b'}').ok_or("the brace is not closed")?;
        let inside = &text[1..end];
        if let Some(check) = CheckDigit::ALL.into_iter().find(|check| check.name() == inside) {
            self.check = Some(check);
            self.add_digits(check.width());
        } else if let Some(colon) = inside.bytes().position(|byte| byte == b':') {
            self.read_field(&inside[..colon], &inside[colon + 1..])?;
        } else {
            self.read_date(inside, date)?;
        }
        Ok(&text[end + 1..])
    }

    fn read_field(&mut self, name: &str, width: &str) -> Result<(), &'static str> {
        let Some(width @ 1..=MAX_WIDTH) = digits::small(width) else {
            return Err("a field is 1 to 15 digits wide");
        };
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_word || !name.as_bytes().first().is_some_and(u8::is_ascii_alphabetic) {
            return Err("a field's name is a letter, then letters, digits or _");
        }
        let place = self.add_digits(width);
        match name {
            "serial" if self.serial.is_empty() => self.serial = place,
            _ if name == "serial" || self.field_names().any(|other| other == name) => {
                return Err("the field stands twice");
            }
            _ => self.fields.push((name.into(), place)),
        }
        Ok(())
    }

    fn read_date(&mut self, mut codes: &str, date: &mut Date) -> Result<(), &'static str> {
        loop {
            let (code, index) = DATE_CODES.into_iter().find(|(code, _)| codes.starts_with(code)).ok_or(
                "braces hold name:WIDTH, luhn, luhn-shifted, damm, mod97, gs1, verhoeff, or a date made of YYYY or YY, MM, DD, HH and mm",
            )?;
            if date[index].replace(self.add_digits(code.len())).is_some() {
                return Err("a part of the date stands twice (MM is the month, mm the minute)");
            }
            codes = &codes[code.len()..];
            if codes.is_empty() {
                return Ok(());
            }
        }
    }

    fn add_digits(&mut self, width: usize) -> Range<usize> {
        let start = self.shape.len();
        self.shape.resize(start + width, DIGIT);
        start..start + width
    }
}

impl Default for OrderFormat {
    fn default() -> Self {
        Self::new(DEFAULT_TEMPLATE).expect("the default template is valid")
    }
}

impl FromStr for OrderFormat {
    type Err = Error;

    fn from_str(template: &str) -> Result<Self> {
        Self::new(template)
    }
}
