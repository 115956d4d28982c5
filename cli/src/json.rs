//! The JSON that the commands and the service share. IDs and stamps are strings, since JSON readers
//! round large numbers.

use serde_json::{Map, Value, json};
use tickmint::{
    Error, Facts, Finding, Health, OrderNumber, Parts, Stamp, Uuid, ulid_text, uuid7_unix_ms,
};
use tickmint_core::Iso;

fn fields<'a>(fields: impl Iterator<Item = (&'a str, u64)>) -> Map<String, Value> {
    fields.map(|(name, value)| (name.into(), value.into())).collect()
}

/// Adds the field at fault and the figures that there are.
fn with_facts(mut object: Value, facts: &Facts) -> Value {
    facts.field().into_iter().for_each(|field| object["field"] = field.into());
    facts.figures().for_each(|(figure, value)| object[figure.as_str()] = value.into());
    object
}

pub fn error(error: &Error) -> Value {
    let object = json!({
        "code": error.code().as_str(),
        "message": error.message(),
        "retryable": error.retryable(),
        "position": null,
    });
    with_facts(object, error.facts())
}

fn finding(Finding { status, code, message, facts, .. }: &Finding) -> Value {
    with_facts(
        json!({ "status": status.as_str(), "code": code.as_str(), "message": message }),
        facts,
    )
}

pub fn parts(parts: Parts<'_>) -> Value {
    json!({
        "id": parts.id.to_string(),
        "time": Iso(parts.unix_ms).to_string(),
        "unix_ms": parts.unix_ms,
        "worker": parts.worker,
        "sequence": parts.sequence,
        "fields": fields(parts.fields()),
    })
}

pub fn order(order: &OrderNumber<'_>) -> Value {
    let period = order.period.map(|period| period.to_string());
    json!({ "text": order.text, "period": period, "serial": order.serial, "fields": fields(order.fields()) })
}

pub fn stamp(stamp: Stamp<'_>) -> Value {
    json!({
        "stamp": stamp.value.to_string(),
        "text": stamp.to_string(),
        "time": Iso(stamp.unix_ms()).to_string(),
        "unix_ms": stamp.unix_ms(),
        "counter": stamp.counter(),
        "node": stamp.node,
    })
}

/// Every ULID starts with a time, and of UUIDs only those of version 7.
pub fn uuid(uuid: Uuid, is_ulid: bool) -> Value {
    let unix_ms = uuid7_unix_ms(uuid).ok().or(is_ulid.then(|| (uuid.as_u128() >> 80) as i64));
    json!({
        "uuid": uuid.to_string(),
        "ulid": ulid_text(uuid),
        "version": (!is_ulid).then(|| uuid.get_version_num()),
        "time": unix_ms.map(|unix_ms| Iso(unix_ms).to_string()),
        "unix_ms": unix_ms,
    })
}

pub fn health(health: &Health) -> Value {
    json!({
        "status": health.status.as_str(),
        "reasons": health.reasons,
        "findings": health.findings.iter().map(finding).collect::<Value>(),
        "mode": health.mode.as_str(),
        "workers": health.workers,
        "runway_ms": health.runway_ms,
        "last_seam_ms": health.last_seam_ms,
    })
}
