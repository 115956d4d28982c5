//! The values of a file so far, for `--unique`.

use std::{collections::HashMap, hash::Hash};

use tickmint::Result;
use tickmint_core::err;

/// A value in a form that is equal for all the ways of typing it.
pub enum Value {
    Number(u128),
    Text(String),
}

/// Each value with its first line. Most are numbers, which take half the room of texts.
#[derive(Default)]
pub struct Seen {
    /// As bytes, since the alignment of a `u128` would make each entry a third larger.
    numbers: HashMap<[u8; 16], u64>,
    texts: HashMap<Box<str>, u64>,
}

impl Seen {
    /// The line that had `value` first, which is `line` if none had.
    pub fn first_line(&mut self, value: Value, line: u64) -> Result<u64> {
        match value {
            Value::Number(number) => first_line(&mut self.numbers, number.to_ne_bytes(), line),
            Value::Text(text) => match digits_as_number(&text) {
                Some(number) => self.first_line(Value::Number(number), line),
                None => first_line(&mut self.texts, text.into(), line),
            },
        }
    }
}

/// The 1 in front keeps `007` apart from `07`.
fn digits_as_number(text: &str) -> Option<u128> {
    let append = |high: u128, c: char| high.checked_mul(10)?.checked_add(c.to_digit(10)?.into());
    text.chars().try_fold(1, append)
}

fn first_line<K: Eq + Hash>(lines: &mut HashMap<K, u64>, key: K, line: u64) -> Result<u64> {
    lines.try_reserve(1).map_err(|_| {
        err!(OutOfMemory, "there is no memory to remember line {line}; use sort and uniq -d")
    })?;
    Ok(*lines.entry(key).or_insert(line))
}
