//! `tickmint inspect`.

use clap::Args;
use jiff::Timestamp;
use serde_json::{Value, json};
use tickmint::{Code, Layout, OrderFormat, Result, Stamp, TextForm};
use tickmint_core::err;

use crate::{
    json,
    output::{Output, Stop, shown},
};

pub const EXAMPLES: &str = "Examples:
  tickmint inspect 175928847299117063 --layout discord
  tickmint inspect 175928847299117063      (lists every reading whose time is plausible)
  tickmint inspect '2310 1514 0100 0012 342' 2023-10-15T14:00:00.000Z-002a-phone";

const DAY_MS: i64 = 86_400_000;
/// 2010. No such IDs or stamps are older.
const EARLIEST_MS: i64 = 1_262_304_000_000;

#[derive(Args)]
pub struct Arguments {
    /// IDs, order numbers or stamps
    #[arg(required = true)]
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
}

/// What a value is read as, and its parts.
type Reading = (String, Value);

fn readings(text: &str, arguments: &Arguments) -> Result<Vec<Reading>> {
    let as_order = |format: &OrderFormat| {
        format.parse(text).map(|order| ("order number".into(), json::order(&order)))
    };
    if let Some(format) = &arguments.format {
        return Ok(vec![as_order(format)?]);
    }
    let id = arguments.form.decode(text);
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
        (_, _, Err(error)) if text.contains(':') => Err(error),
        (_, order, _) => order.map(|order| vec![order]),
    }
}

fn describe(parts: &Value) -> String {
    if let Some(message) = parts["error"]["message"].as_str() {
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
    let rest = ["sequence", "serial", "counter", "node"].into_iter().filter_map(named);
    time.chain(fields).chain(rest).collect::<Vec<_>>().join("  ")
}

pub fn run(arguments: Arguments, output: &mut Output) -> Result<(), Stop> {
    let mut result = Ok(());
    for text in &arguments.values {
        match readings(text, &arguments) {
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
