//! The names that every language shares. The bindings' lists are generated from these.

use core::fmt;

macro_rules! codes {
    ($(#[$about:meta])* $name:ident: $($(#[doc = $doc:literal])+ $variant:ident = $text:literal,)+) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl $name {
            /// All of them.
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            /// The name that hosts see, in snake_case.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }

            /// What it means, in a sentence.
            pub fn meaning(self) -> &'static str {
                match self {
                    $(Self::$variant => concat!($($doc),+).trim_ascii(),)+
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.as_str())
            }
        }
    };
}

codes! {
    /// The kind of an error. Its text is the same in every language.
    Code:
    /// An option is missing, unknown or out of range.
    InvalidConfig = "invalid_config",
    /// An argument of a call is out of range.
    InvalidArgument = "invalid_argument",
    /// The generator was closed.
    Closed = "closed",
    /// A blocking call would have to wait for a promise.
    NotReady = "not_ready",
    /// A host callback threw, re-entered or returned nonsense.
    CallbackFailed = "callback_failed",
    /// The clock is further behind its highest reading than the options allow.
    ClockMovedBack = "clock_moved_back",
    /// The clock stood still while the call waited for it.
    ClockStalled = "clock_stalled",
    /// The layout or format cannot hold the present time.
    TimeOutOfRange = "time_out_of_range",
    /// A remote stamp or UUID is too far ahead of the clock.
    DriftExceeded = "drift_exceeded",
    /// Someone else has the one worker number allowed.
    WorkerInUse = "worker_in_use",
    /// Every worker number of the pool is taken.
    WorkersExhausted = "workers_exhausted",
    /// The range or period has too few values left.
    Exhausted = "exhausted",
    /// The store gave no answer in time.
    StoreUnavailable = "store_unavailable",
    /// The store cannot be trusted to keep its marks.
    StoreUnsafe = "store_unsafe",
    /// The store has lost writes, and someone has to say where to go on from.
    StoreRegressed = "store_regressed",
    /// The name is in use on this store with other settings.
    ConfigMismatch = "config_mismatch",
    /// The text holds nothing to parse.
    Empty = "empty",
    /// The text holds a character that does not belong.
    BadCharacter = "bad_character",
    /// The text is too short or too long.
    BadLength = "bad_length",
    /// The check digit does not match.
    BadCheckDigit = "bad_check_digit",
    /// The date does not exist.
    BadDate = "bad_date",
    /// A field holds a value that is never issued.
    BadField = "bad_field",
    /// A spreadsheet has rounded the number.
    SpreadsheetDamage = "spreadsheet_damage",
    /// The thread was interrupted while it waited.
    Interrupted = "interrupted",
    /// There is no memory for the batch.
    OutOfMemory = "out_of_memory",
    /// Tickmint itself has a fault.
    Internal = "internal",
}

impl Code {
    /// Whether the fault lies in a value that the caller gave: `invalid_*` and the parsing codes.
    pub fn is_bad_value(self) -> bool {
        matches!(
            self,
            Self::InvalidConfig
                | Self::InvalidArgument
                | Self::Empty
                | Self::BadCharacter
                | Self::BadLength
                | Self::BadCheckDigit
                | Self::BadDate
                | Self::BadField
                | Self::SpreadsheetDamage
        )
    }
}

codes! {
    /// Something that health reports although it makes no call fail.
    Concern:
    /// The clock is behind its highest reading.
    ClockBehind = "clock_behind",
    /// The last call got no worker number.
    NoWorker = "no_worker",
    /// The layout ends within a year.
    LayoutEnding = "layout_ending",
    /// 90% of the segment range is used.
    RangeLow = "range_low",
    /// 80% of the serials of an order period are used.
    PeriodLow = "period_low",
    /// Stamps are so far ahead of the clock that other nodes will refuse them.
    StampsAhead = "stamps_ahead",
    /// The store may have lost writes in the last ten minutes.
    RecentSeam = "recent_seam",
    /// IDs are coming from the fallback file.
    FallbackInUse = "fallback_in_use",
    /// The fallback file cannot be used.
    FallbackFailed = "fallback_failed",
}

codes! {
    /// A number that an error or a finding may carry.
    Figure:
    /// The faulty character of parsed text, counted in code points from 0.
    Position = "position",
    /// How many letters and digits the text should have.
    ExpectedLength = "expected_length",
    /// How many letters and digits the text has.
    FoundLength = "found_length",
    /// The longest text that is accepted.
    MaxLength = "max_length",
    /// The number that was refused.
    Found = "found",
    /// The lowest number that is accepted.
    Min = "min",
    /// The highest number that is accepted.
    Max = "max",
    /// How many values are left.
    Left = "left",
    /// The worker number concerned.
    Worker = "worker",
    /// How far the clock is behind, or a stamp is ahead, in milliseconds.
    OffsetMs = "offset_ms",
    /// How long the call was allowed to wait, in milliseconds.
    TimeoutMs = "timeout_ms",
    /// The Unix time of the seam, or of the end of the layout, in milliseconds.
    UnixMs = "unix_ms",
    /// The earliest Unix time at which the same call may succeed, by the generator's clock.
    RetryAtMs = "retry_at_ms",
    /// The faulty item of a list, counted from 0.
    Index = "index",
}
