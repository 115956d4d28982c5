//! What a user may ask of a generator.

use alloc::vec::Vec;

use super::{config::Config, kind::Kind, settings::Settings};
use crate::{
    err,
    issue::{Call, Output, backfill},
    report::Result,
};

/// What a call is for. Counts and the values of fields are as the host gave them, and unchecked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want<'a> {
    /// No value. The generator connects and stocks up, so that the next call need not wait.
    Warm,
    /// One ID or stamp.
    Value,
    /// This many IDs.
    Values(i128),
    /// One order number, with a value for each of the format's named fields.
    Number(&'a [(&'a str, i128)]),
    /// This many order numbers.
    Numbers(i128, &'a [(&'a str, i128)]),
    /// One Snowflake ID that is dated at this Unix time in milliseconds.
    ValueAt(i128),
    /// One for each of these times, in their order.
    ValuesAt(&'a [i64]),
    /// One order number of the period that holds this Unix time.
    NumberAt(i128, &'a [(&'a str, i128)]),
    /// One for each of these times, in their order.
    NumbersAt(&'a [i64], &'a [(&'a str, i128)]),
    /// One stamp, as text.
    StampText,
    /// One stamp above this one.
    Update(u64),
    /// The same, as text.
    UpdateText(u64),
}

impl Config {
    /// A new call. Fails with `invalid_argument` if the count or the fields are wrong, or if this
    /// kind of generator has no such call. A backfill that no store could serve fails here too.
    #[inline]
    pub fn call(&self, want: Want<'_>) -> Result<Call> {
        match (want, self.kind(), self.format()) {
            (Want::Warm, ..) => Ok(Call::one(Output::Nothing, None)),
            (Want::Value, _, None) => Ok(Call::one(Output::Value, None)),
            (Want::Values(count), Kind::Snowflake | Kind::Segments, _) => {
                Call::batch(Output::Values, count, Vec::new())
            }
            (Want::Number(fields), _, Some(format)) => {
                Call::batch(Output::Text, 1, format.field_values(fields)?)
            }
            (Want::Numbers(count, fields), _, Some(format)) => {
                Call::batch(Output::Texts, count, format.field_values(fields)?)
            }
            (Want::ValueAt(unix_ms), Kind::Snowflake, _) => {
                self.backfill(Output::Value, &[narrow(unix_ms)], &[])
            }
            (Want::ValuesAt(times), Kind::Snowflake, _) => {
                self.backfill(Output::Values, times, &[])
            }
            (Want::NumberAt(unix_ms, fields), Kind::OrderNumbers, _) => {
                self.backfill(Output::Text, &[narrow(unix_ms)], fields)
            }
            (Want::NumbersAt(times, fields), Kind::OrderNumbers, _) => {
                self.backfill(Output::Texts, times, fields)
            }
            (Want::StampText, Kind::Hlc, _) => Ok(Call::one(Output::Text, None)),
            (Want::Update(remote), Kind::Hlc, _) => Ok(Call::one(Output::Value, Some(remote))),
            (Want::UpdateText(remote), Kind::Hlc, _) => Ok(Call::one(Output::Text, Some(remote))),
            (_, kind, _) => Err(err!(InvalidArgument, "{kind} does not take this kind of call")),
        }
    }

    fn backfill(&self, output: Output, times: &[i64], fields: &[(&str, i128)]) -> Result<Call> {
        let fields = self.format().map_or(Ok(Vec::new()), |format| format.field_values(fields))?;
        let call = Call::at(output, times, fields)?;
        if let Settings::Snowflake(settings) = &self.settings {
            assert!(Kind::Snowflake.is_linked());
            backfill::check(settings, self.mode, call.dated())?;
        }
        Ok(call)
    }
}

fn narrow(unix_ms: i128) -> i64 {
    unix_ms.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}
