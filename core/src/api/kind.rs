//! The kinds of generator.

use core::fmt;

/// The four generators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// IDs made of time, worker number and sequence.
    Snowflake,
    /// IDs counted up from blocks.
    Segments,
    /// Dated, printed numbers with a check digit.
    OrderNumbers,
    /// Hybrid logical clock stamps.
    Hlc,
}

impl Kind {
    /// All of them.
    pub const ALL: [Self; 4] = [Self::Snowflake, Self::Segments, Self::OrderNumbers, Self::Hlc];

    /// Whether this build has the kind's Cargo feature. A generator of another kind cannot be made,
    /// and asserting this lets the linker drop its code.
    #[inline(always)]
    pub const fn is_linked(self) -> bool {
        match self {
            Self::Snowflake => cfg!(feature = "snowflake"),
            Self::Segments => cfg!(feature = "segments"),
            Self::OrderNumbers => cfg!(feature = "orders"),
            Self::Hlc => cfg!(feature = "hlc"),
        }
    }

    /// `snowflake`, `segments`, `orders` or `hlc`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Snowflake => "snowflake",
            Self::Segments => "segments",
            Self::OrderNumbers => "orders",
            Self::Hlc => "hlc",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Snowflake => "Snowflake",
            Self::Segments => "Segments",
            Self::OrderNumbers => "OrderNumbers",
            Self::Hlc => "Hlc",
        })
    }
}
