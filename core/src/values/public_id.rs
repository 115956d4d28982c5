//! IDs for URLs and for people: a prefix, an optional scrambling, and a check character.
//!
//! After the prefix come 16 characters of base 32: 12 bits that name the key, 63 of the ID and 5
//! that check all before them. Links that were handed out last for ever, so this can never change.

use alloc::{string::String, sync::Arc, vec, vec::Vec};
use core::fmt;

use uuid::Uuid;

use super::{base32, layout::check_signed_id, scramble::Scrambler, typed};
use crate::{
    err,
    report::{Error, Figure, Name, Result},
};

const MAX_PREFIX: usize = 63;
const MAX_OLD_KEYS: usize = 16;
const WIDTH: usize = 16;
const TYPEID_WIDTH: usize = base32::MAX_WIDTH;
const ID_BITS: u32 = 63;
/// The numbers of keys run from 1 to this. 0 stands for no key.
const KEY_NUMBERS: u64 = 4095;

/// Writes IDs as `ord_…` and reads them back.
///
/// ```
/// let public = tickmint_core::PublicId::new("ord")?;
/// let text = public.encode(175_928_847_299_117_063_i64)?;
/// assert_eq!(public.decode(&text.to_uppercase())?, 175_928_847_299_117_063);
/// # Ok::<(), tickmint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct PublicId {
    prefix: String,
    /// The key that encodes, then those that only decode.
    keys: Vec<Key>,
}

#[derive(Clone)]
struct Key {
    number: u64,
    /// Takes an ID and whether to go forward. Held this way, the cipher is linked only into a
    /// program that gives a key.
    shuffle: Option<Arc<dyn Fn(u64, bool) -> u64 + Send + Sync>>,
}

impl Key {
    const NONE: Self = Self { number: 0, shuffle: None };

    fn new(key: &str, prefix: &str) -> Result<Self> {
        let (scrambler, tweak) = (Scrambler::new(key)?, [prefix, "_"].concat());
        Ok(Self {
            // No prefix has this tweak's character.
            number: scrambler.apply(b"#key", 0, true) % KEY_NUMBERS + 1,
            shuffle: Some(Arc::new(move |id, forward| {
                scrambler.apply(tweak.as_bytes(), id, forward)
            })),
        })
    }

    fn apply(&self, id: u64, forward: bool) -> u64 {
        self.shuffle.as_ref().map_or(id, |shuffle| shuffle(id, forward))
    }
}

impl PublicId {
    /// Public IDs that are not scrambled. The prefix is up to 63 of `a-z` and `_`, with a letter at
    /// each end. Fails with `invalid_config`.
    pub fn new(prefix: &str) -> Result<Self> {
        let bytes = prefix.as_bytes();
        let fault = if bytes.len() > MAX_PREFIX {
            "is over 63 characters long"
        } else if !bytes.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'_')) {
            "may hold only the small letters a to z and _"
        } else if matches!(bytes, [b'_', ..] | [.., b'_']) {
            "must not start or end with _, which is put after it for you"
        } else {
            return Ok(Self { prefix: prefix.into(), keys: vec![Key::NONE] });
        };
        Err(err!(InvalidConfig, "the prefix {fault}").about(&"prefix"))
    }

    /// Scrambles with `key`, and still reads what was made with `old_keys`. A key is 64 hexadecimal
    /// digits. The old key `none` stands for IDs that were not scrambled, which are otherwise
    /// refused. Fails with `invalid_config`.
    pub fn with_keys(mut self, key: &str, old_keys: &[&str]) -> Result<Self> {
        let name = Name("old_keys");
        if old_keys.len() > MAX_OLD_KEYS {
            return Err(
                err!(InvalidConfig, "{name} takes {MAX_OLD_KEYS} keys at most").about(&name)
            );
        }
        self.keys = vec![Key::new(key, &self.prefix).map_err(|error| error.about(&"key"))?];
        for old in old_keys {
            let old = match old.trim_ascii() {
                "none" => Key::NONE,
                old => Key::new(old, &self.prefix).map_err(|error| error.about(&name))?,
            };
            match self.keys.iter().find(|key| key.number == old.number) {
                None => self.keys.push(old),
                Some(key) if key.apply(0, true) == old.apply(0, true) => {}
                Some(_) => {
                    return Err(err!(
                        InvalidConfig,
                        "public IDs cannot tell two of these keys apart, as happens to one pair \
                         in {KEY_NUMBERS}; make another new key"
                    )
                    .about(&"key"));
                }
            }
        }
        Ok(self)
    }

    /// The prefix, without the underscore after it.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    /// What stands before the last underscore of a public ID or TypeID.
    pub fn prefix_of(text: &str) -> &str {
        &text[..text.bytes().rposition(|byte| byte == b'_').unwrap_or(0)]
    }

    /// The text to show for `id`. Fails with `invalid_argument` unless that is 0 to 2^63-1.
    pub fn encode(&self, id: impl Into<i128>) -> Result<String> {
        let key = &self.keys[0];
        let shown = key.apply(check_signed_id(id.into())? as u64, true);
        let body = (u128::from(key.number) << ID_BITS | u128::from(shown)) << 5;
        Ok(self.write(body | u128::from(self.checksum(body)), WIDTH))
    }

    /// The ID in a text. It takes either case, `I` and `L` for 1 and `O` for 0, and passes over
    /// blanks, hyphens and a label. Fails with a parsing code, which is `bad_field` if the text
    /// was made with a key that this does not have.
    pub fn decode(&self, text: &str) -> Result<i64> {
        let body = self.read(text)? >> 5;
        let number = (body >> ID_BITS) as u64;
        let Some(key) = self.keys.iter().find(|key| key.number == number) else {
            let fault = match number {
                0 => "is not scrambled; to accept such IDs, put \"none\" in",
                _ => "was made with a key that is neither key nor in",
            };
            return Err(err!(BadField, "the ID {fault} {}", Name("old_keys")).about(&"key"));
        };
        Ok(key.apply(body as u64 & (u64::MAX >> 1), false) as i64)
    }

    /// The text as it was issued, if it has no typo. This needs no key. Fails with a parsing code.
    pub fn check(&self, text: &str) -> Result<String> {
        Ok(self.write(self.read(text)?, WIDTH))
    }

    /// Whether [`check`](Self::check) would succeed.
    pub fn is_valid(&self, text: &str) -> bool {
        self.read(text).is_ok()
    }

    /// The TypeID of a UUID. Fails with `invalid_argument` if this has a key, since a TypeID
    /// shows its UUID and time to anyone.
    pub fn encode_uuid(&self, uuid: Uuid) -> Result<String> {
        if self.keys[0].shuffle.is_some() {
            return Err(err!(
                InvalidArgument,
                "a UUID is written as a TypeID, which is never scrambled; use a PublicId with no key"
            ));
        }
        Ok(self.write(uuid.as_u128(), TYPEID_WIDTH))
    }

    /// The UUID of a TypeID with this prefix. Its specification allows small letters only, and
    /// nothing around or between them. Fails with a parsing code.
    pub fn decode_uuid(&self, text: &str) -> Result<Uuid> {
        let digits =
            self.after_lead(text).filter(|digits| digits.iter().copied().all(base32::is_small));
        if let Some(number) = digits.and_then(base32::read_plain::<TYPEID_WIDTH>) {
            return Ok(Uuid::from_u128(number));
        }
        if typed::is_too_long(text) {
            return Err(typed::too_long());
        }
        let mut rest = text.chars().enumerate();
        self.pass_prefix(&mut rest, |found, wanted| found == wanted)?;
        if let Some((position, found)) =
            rest.clone().find(|&(_, c)| !u8::try_from(c).is_ok_and(base32::is_small))
        {
            let expected = "a digit, or a small letter other than i, l, o and u";
            return Err(typed::bad_character(position, found, expected));
        }
        match rest.clone().count() {
            TYPEID_WIDTH => base32::read(&mut rest).map(Uuid::from_u128),
            count => Err(self.bad_length(text, count, TYPEID_WIDTH)),
        }
    }

    fn write(&self, number: u128, width: usize) -> String {
        let mut text = String::with_capacity(self.prefix.len() + 1 + width);
        if !self.prefix.is_empty() {
            text.extend([&self.prefix, "_"]);
        }
        base32::write(number, width, base32::SMALL, &mut text);
        text
    }

    /// The characters before the digits.
    fn lead(&self) -> impl Iterator<Item = char> {
        self.prefix.chars().chain((!self.prefix.is_empty()).then_some('_'))
    }

    /// What follows them, if `text` starts with just those.
    fn after_lead<'a>(&self, text: &'a str) -> Option<&'a [u8]> {
        let rest = text.as_bytes().strip_prefix(self.prefix.as_bytes())?;
        if self.prefix.is_empty() { Some(rest) } else { rest.strip_prefix(b"_") }
    }

    /// All the digits of a text whose prefix, length and check character are right.
    fn read(&self, text: &str) -> Result<u128> {
        let plain = self.after_lead(text).and_then(base32::read_plain::<WIDTH>);
        let number = plain.map_or_else(|| self.read_typed(text), Ok)?;
        if self.checksum(number) != 0 {
            return Err(err!(
                BadCheckDigit,
                "the check character does not match; look for a wrong or swapped character"
            ));
        }
        Ok(number)
    }

    fn read_typed(&self, text: &str) -> Result<u128> {
        if typed::is_too_long(text) {
            return Err(typed::too_long());
        }
        let start = Self::prefix_of(text).len().saturating_sub(self.prefix.len());
        let (indent, body) = typed::unwrap_labelled(text, start);
        let mut rest = (indent..).zip(body.chars());
        self.pass_prefix(&mut rest, |found, wanted| match typed::fold(found) {
            ' ' | '-' => wanted == '_',
            found => found.to_ascii_lowercase() == wanted,
        })?;
        let mut digits = rest.filter(|&(_, c)| !typed::is_separator(c));
        let count = digits.clone().count();
        let number = base32::read(&mut digits.by_ref().take(WIDTH))?;
        if count != WIDTH {
            return Err(self.bad_length(body, count, WIDTH));
        }
        Ok(number)
    }

    fn pass_prefix(
        &self,
        text: &mut dyn Iterator<Item = (usize, char)>,
        fits: fn(char, char) -> bool,
    ) -> Result<()> {
        match self.lead().zip(text).find(|&(wanted, (_, found))| !fits(found, wanted)) {
            None => Ok(()),
            Some((wanted, (position, found))) => {
                let expected = alloc::format!("{wanted}, as the ID starts with {}_", self.prefix);
                Err(typed::bad_character(position, found, &expected).about(&"prefix"))
            }
        }
    }

    fn bad_length(&self, text: &str, count: usize, width: usize) -> Error {
        if text.is_empty() {
            return err!(Empty, "there is no ID in the text");
        }
        let hint = match count {
            WIDTH => ", like the public ID of a number",
            TYPEID_WIDTH => ", like the TypeID of a UUID",
            _ if count >= 2 * width => "; give one ID alone",
            _ => "",
        };
        err!(BadLength, "{width} characters should follow the prefix, and this has {count}{hint}")
            .with(Figure::ExpectedLength, width)
            .with(Figure::FoundLength, count)
    }

    /// The prefix's bytes and the digits, five bits of each, as a polynomial over GF(32) at x.
    ///
    /// A digit that is off by `e` changes it by `e·x^k`. A swap of neighbours that differ by `e`
    /// changes it by `e·(x+1)·x^k`. In a field neither product is 0, so both are always caught.
    fn checksum(&self, digits: u128) -> u8 {
        /// x^5 + x^2 + 1, which is irreducible.
        const MODULUS: u8 = 0b10_0101;
        let digits = (0..WIDTH).rev().map(|place| (digits >> (5 * place)) as u8);
        let terms = self.prefix.bytes().chain(digits);
        terms.fold(0, |sum, term| (sum << 1) ^ ((sum >> 4) * MODULUS) ^ (term & 31))
    }
}

impl fmt::Debug for PublicId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scrambled = if self.keys[0].shuffle.is_some() { ", scrambled" } else { "" };
        write!(f, "PublicId(\"{}\"{scrambled})", self.prefix)
    }
}
