//! `tickmint inspect`.

use clap::Args;
use jiff::Timestamp;
use serde_json::{Value, json};
use tickmint::{
    Code, Layout, OrderFormat, PublicId, Result, Stamp, TextForm, parse_creditor_reference,
    parse_uuid,
};
use tickmint_core::err;

use crate::{
    holder::{self, Holders, Lookup},
    json,
    output::{Output, Stop, shown},
    public::Keys,
};

pub const EXAMPLES: &str = "Examples:
  tickmint inspect 175928847299117063 --layout discord
  tickmint inspect 175928847299117063      (lists every reading whose time is plausible)
  tickmint inspect 928471153229283337 --store postgres://db/shop      (names who issued it)
  tickmint inspect '2310 1514 0100 0012 342' 2023-10-15T14:00:00.000Z-002A-phone
  tickmint inspect 017f22e2-79b0-7cc3-98c4-dc0c0c07398f ord_0004w86bb0g40076 RF18539007547034";

const DAY_MS: i64 = 86_400_000;
/// 2010. No such IDs or stamps are older.
const EARLIEST_MS: i64 = 1_262_304_000_000;

#[derive(Args)]
pub struct Arguments {
    /// IDs, UUIDs, ULIDs, public IDs, TypeIDs, order numbers, creditor references or stamps
    #[arg(required = true, allow_negative_numbers = true)]
    values: Vec<String>,
    /// Read them as IDs of this layout or preset
    #[arg(long)]
    layout: Option<Layout>,
    /// Read them as order numbers of this template
    #[arg(long, conflicts_with = "layout")]
    format: Option<OrderFormat>,
    /// How the IDs are written: decimal, base36, base62 or base32
    #[arg(long, default_value = "decimal")]
    form: TextForm,
    #[command(flatten)]
    keys: Keys,
    #[command(flatten)]
    lookup: Lookup,
}

/// What a value is read as, and its parts.
type Reading = (String, Value);

/// What the text is, and then what the ID or number inside it is.
fn readings(text: &str, arguments: &Arguments) -> Result<Vec<Reading>> {
    let numbers = number_readings(text, arguments.form, arguments);
    let (reading, inner) = match marked_reading(text, &arguments.keys) {
        Some(Ok(found)) => found,
        Some(Err(error)) if numbers.is_err() && !is_like_stamp(text) => return Err(error),
        _ => return numbers,
    };
    let inner = inner.and_then(|inner| number_readings(&inner, TextForm::Decimal, arguments).ok());
    Ok([reading].into_iter().chain(inner.into_iter().flatten()).collect())
}

/// The reading of an ID, or of the one inside a public ID, with its holders.
fn held_reading(text: &str, arguments: &Arguments, holders: &Holders) -> Result<Vec<Reading>> {
    let id = match marked_reading(text, &arguments.keys) {
        Some(Ok((_, Some(inner)))) => TextForm::Decimal.decode(&inner)?,
        _ => arguments.form.decode(text)?,
    };
    let layout = arguments.layout.clone().map_or_else(|| Layout::preset("default"), Ok)?;
    Ok(vec![("ID".into(), holders.parts(&layout, id)?)])
}

/// The reading of a text whose looks tell its kind, with the ID or number that it holds.
fn marked_reading(text: &str, keys: &Keys) -> Option<Result<(Reading, Option<String>)>> {
    let lower = text.to_ascii_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let mut before = PublicId::prefix_of(&lower).rsplit(|c| !matches!(c, 'a'..='z' | '_'));
    let prefix = before.next().unwrap_or_default().trim_matches('_');
    let uuid = parse_uuid(text).map(|uuid| {
        let is_ulid = !text.contains('-') && words.iter().any(|word| word.len() == 26);
        ((if is_ulid { "ULID" } else { "UUID" }.into(), json::uuid(uuid, is_ulid)), None)
    });
    let is_reference =
        |word: &&str| matches!(word.as_bytes(), [b'r', b'f'] | [b'r', b'f', b'0'..=b'9', ..]);
    if !prefix.is_empty() && uuid.is_err() {
        Some(prefixed_reading(text, prefix, keys))
    } else if words.iter().any(is_reference) {
        let number = parse_creditor_reference(text);
        Some(number.map(|number| (("reference".into(), json!({ "number": number })), Some(number))))
    } else {
        // Decimal IDs and order numbers are shorter, and seldom have letters.
        let is_like = |word: &&str| {
            word.len() >= 8 && word.contains(char::is_alphabetic) && word.contains(char::is_numeric)
        };
        (uuid.is_ok() || words.concat().len() > 24 && words.iter().any(is_like)).then_some(uuid)
    }
}

/// Whether a colon follows a digit, as in a time of day and in no label.
fn is_like_stamp(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, [b'0'..=b'9', b':']))
}

fn prefixed_reading(text: &str, prefix: &str, keys: &Keys) -> Result<(Reading, Option<String>)> {
    let public = keys.public_id(prefix)?;
    // The digits of a TypeID take 26 characters, and those of a public ID 16.
    if text
        .rsplit('_')
        .next()
        .is_some_and(|digits| digits.bytes().filter(u8::is_ascii_alphanumeric).count() > 21)
    {
        let mut parts = json::uuid(public.decode_uuid(text.trim())?, false);
        parts["prefix"] = prefix.into();
        return Ok((("TypeID".into(), parts), None));
    }
    let id = match public.decode(text) {
        Err(error) if error.code() == Code::BadField && !keys.are_given() => None,
        id => Some(id?.to_string()),
    };
    let mut parts = json!({ "text": public.check(text)?, "prefix": prefix, "id": id });
    if id.is_none() {
        parts["note"] =
            "it has no typo, and is scrambled; set TICKMINT_PUBLIC_ID_KEY to read it".into();
    }
    Ok((("public ID".into(), parts), id))
}

fn number_readings(text: &str, form: TextForm, arguments: &Arguments) -> Result<Vec<Reading>> {
    let as_order = |format: &OrderFormat| {
        format.parse(text).map(|order| ("order number".into(), json::order(&order)))
    };
    if let Some(format) = &arguments.format {
        return Ok(vec![as_order(format)?]);
    }
    let id = form.decode(text);
    if let Some(layout) = &arguments.layout {
        return Ok(vec![("ID".into(), json::parts(layout.decode(id?)?))]);
    }
    let latest_ms = Timestamp::now().as_millisecond() + DAY_MS;
    let is_plausible =
        |unix_ms, epoch_ms: i64| (EARLIEST_MS.max(epoch_ms + DAY_MS)..latest_ms).contains(&unix_ms);
    let (order, stamp) = (as_order(&OrderFormat::default()), Stamp::parse(text));
    let mut found: Vec<Reading> = order.iter().cloned().collect();
    for name in Layout::preset_names() {
        let layout = Layout::preset(name)?;
        let parts = id.as_ref().ok().and_then(|&id| layout.decode(id).ok());
        let parts = parts.filter(|parts| is_plausible(parts.unix_ms, layout.epoch_ms()));
        found.extend(parts.map(|parts| (format!("{name} ID"), json::parts(parts))));
    }
    let stamps = stamp.iter().filter(|stamp| id.is_err() || is_plausible(stamp.unix_ms(), 0));
    found.extend(stamps.map(|&stamp| ("HLC stamp".into(), json::stamp(stamp))));
    if let (Err(error), false) = (&order, found.is_empty())
        && error.code() == Code::BadCheckDigit
    {
        found.insert(0, ("order number".into(), json!({ "error": json::error(error) })));
    }
    match (id, order, stamp) {
        _ if !found.is_empty() => Ok(found),
        (Ok(_), Err(error), _) => Err(err!(
            InvalidArgument,
            "its time is plausible under no preset, so give --layout; as an order number, {error}"
        )),
        (Err(error), ..) if text.trim_start().starts_with('-') => Err(error),
        (_, _, Err(error)) if is_like_stamp(text) => Err(error),
        (_, order, _) => order.map(|order| vec![order]),
    }
}

fn describe(parts: &Value) -> String {
    if let Some(message) = parts["error"]["message"].as_str().or(parts["note"].as_str()) {
        return message.into();
    }
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    let named = |name: &str| {
        parts
            .get(name)
            .filter(|value| !value.is_null())
            .map(|value| format!("{name}={}", plain(value)))
    };
    let fields = parts["fields"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| format!("{name}={value}"));
    let time = ["time", "period"].iter().filter_map(|name| parts[name].as_str().map(Into::into));
    let names =
        ["sequence", "serial", "counter", "node", "prefix", "version", "uuid", "ulid", "number"];
    let id = parts.get("prefix").and_then(|_| named("id"));
    let rest = names.into_iter().filter_map(named).chain(id).chain(holder::describe(parts));
    time.chain(fields).chain(rest).collect::<Vec<_>>().join("  ")
}

pub fn run(arguments: Arguments, output: &mut Output) -> Result<(), Stop> {
    let (mut result, holders) = (Ok(()), arguments.lookup.open()?);
    for text in &arguments.values {
        let found = match &holders {
            Some(holders) => held_reading(text, &arguments, holders),
            None => readings(text, &arguments),
        };
        match found {
            Err(error) if error.retryable() => return Err(error.into()),
            Ok(readings) => {
                for (kind, mut parts) in readings {
                    let line = format!("{}  {kind:<15}  {}", shown(text), describe(&parts));
                    (parts["input"], parts["as"]) = (text.as_str().into(), kind.into());
                    output.line(line, || parts)?;
                }
            }
            Err(error) => {
                result = Err(Stop::Reported);
                let line = format_args!("{}  {}: {error}", shown(text), error.code());
                output.line(line, || json!({ "input": text, "error": json::error(&error) }))?;
            }
        }
    }
    result
}
