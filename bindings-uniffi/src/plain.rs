//! The small types that several modules send across.

use std::{collections::HashMap, ptr};

use tickmint::{CheckDigit, TextForm, driver::Kind};
use tickmint_core::err;

/// Declares one of the core's enums to uniffi.
macro_rules! mirror {
    ($raw:ident, $core:ident: $($variant:ident),+) => {
        #[derive(Clone, Copy, uniffi::Enum)]
        #[repr(i32)]
        pub enum $raw {
            $($variant),+
        }

        impl $raw {
            /// The variant with this discriminant. The quickest calls take that, since passing an
            /// enum allocates, which adds 40 ns to a call of 50 from Swift.
            #[allow(dead_code)]
            pub fn numbered(number: i32) -> tickmint::Result<$core> {
                let variant = [$($core::$variant),+].get(number as usize).copied();
                variant.ok_or_else(|| err!(Internal, "there is no {} {number}", stringify!($core)))
            }
        }

        impl From<$raw> for $core {
            fn from(raw: $raw) -> Self {
                match raw {
                    $($raw::$variant => Self::$variant),+
                }
            }
        }
    };
}

mirror!(RawKind, Kind: Snowflake, Segments, OrderNumbers, Hlc);
mirror!(RawTextForm, TextForm: Decimal, Base36, Base62, Base32);
mirror!(RawCheckDigit, CheckDigit: Luhn, LuhnShifted, Damm, Mod97, Gs1, Verhoeff);

/// A name and a number.
#[derive(Debug, uniffi::Record)]
pub struct Entry {
    name: String,
    value: i64,
}

pub fn entries<'a>(entries: impl Iterator<Item = (&'a str, u64)>) -> Vec<Entry> {
    entries.map(|(name, value)| Entry { name: name.into(), value: value as i64 }).collect()
}

/// Reads a column of numbers. Columns cross as little-endian bytes, since both hosts would read a
/// list number by number.
pub fn read_column(bytes: &[u8]) -> impl Iterator<Item = i64> {
    bytes.as_chunks().0.iter().map(|&number| i64::from_le_bytes(number))
}

pub fn write_column(numbers: Vec<i64>) -> Vec<u8> {
    Vec::from_iter(numbers.into_iter().map(i64::to_le_bytes)).into_flattened()
}

/// The values of an order format's fields, as the core takes them.
pub fn named(fields: &HashMap<String, i64>) -> Vec<(&str, i128)> {
    fields.iter().map(|(name, &value)| (name.as_str(), value.into())).collect()
}

/// An object's address, by which the JVM's quick calls reach it.
pub fn address_of<T>(object: &T) -> i64 {
    ptr::from_ref(object).expose_provenance() as i64
}
