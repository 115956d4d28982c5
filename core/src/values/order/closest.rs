//! Finding which of a customer's own numbers was meant.

use alloc::vec::Vec;

use crate::{err, report::Result, values::typed};

/// The index in `among` of the number that `text` is, or that it misses by one wrong, missing,
/// extra or swapped character. A label, blanks, punctuation and case do not count, so any formats will do.
///
/// Give one customer's numbers only: a typo has about 17 valid repairs, some of them other
/// people's orders. Fails with `invalid_argument` if two numbers are equally close, and with
/// `bad_length` past 256 characters.
///
/// ```
/// let own = ["2310151401000012342", "2310160902000000071"];
/// assert_eq!(tickmint_core::closest("2310 1514 0100 0021 342", own)?, Some(0));
/// assert_eq!(tickmint_core::closest("2310 1514 0100 0099 342", own)?, None);
/// # Ok::<(), tickmint_core::Error>(())
/// ```
pub fn closest(text: &str, among: impl IntoIterator<Item: AsRef<str>>) -> Result<Option<usize>> {
    let whole = significant(text)?;
    let (mut near, mut rival) = (None::<(usize, Vec<char>)>, None);
    for (index, number) in among.into_iter().enumerate().filter(|_| !whole.is_empty()) {
        let number = significant(number.as_ref())?;
        let letters = number.iter().take_while(|c| !c.is_ascii_digit()).count();
        let body = typed::unwrap_number(text, letters).1;
        let typed = significant(typed::before_zero_fraction(body).unwrap_or(body))?;
        if number == whole || number == typed && !typed.is_empty() {
            return Ok(Some(index));
        }
        match &near {
            _ if number.is_empty() || typed.is_empty() || !is_one_slip(&typed, &number) => {}
            None => near = Some((index, number)),
            Some((_, first)) if *first != number => rival = rival.or(Some(index)),
            Some(_) => {}
        }
    }
    match (near, rival) {
        (Some((first, _)), Some(second)) => Err(err!(
            InvalidArgument,
            "the text is one typo from two numbers of the list, at {first} and {second} counting \
             from 0; ask which was meant"
        )),
        (near, _) => Ok(near.map(|(index, _)| index)),
    }
}

fn significant(text: &str) -> Result<Vec<char>> {
    if typed::is_too_long(text) {
        return Err(typed::too_long());
    }
    let folded = text.chars().map(|c| typed::fold(c).to_ascii_uppercase());
    Ok(folded.filter(|&c| c != ' ' && !c.is_ascii_punctuation()).collect())
}

/// What is left without the common start and end has to be one character, or two swapped.
fn is_one_slip(mut typed: &[char], mut number: &[char]) -> bool {
    loop {
        (typed, number) = match (typed, number) {
            ([a, typed @ ..], [b, number @ ..]) if a == b => (typed, number),
            ([typed @ .., a], [number @ .., b]) if a == b => (typed, number),
            ([a, b], [c, d]) => return a == d && b == c,
            _ => return typed.len() < 2 && number.len() < 2,
        };
    }
}
