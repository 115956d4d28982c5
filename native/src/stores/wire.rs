//! The JSON that a service and its clients exchange. `docs/service-store.md` describes it.

use std::time::Duration;

use serde_json::{Value, json};
use tickmint_core::{
    Code, Error, MAX_MARK, Reservation, Result, Sight, err,
    gate::{Outcome, Query},
};

/// Where requests are posted.
pub const PATH: &str = "/v1/store";
const VERSION: u64 = 1;
const MAX_OPERATIONS: usize = 256;
/// In all the looks of a request.
const MAX_KEYS: usize = 4096;
const DEFAULT_TIMEOUT_MS: u64 = 5000;
const MIN_TIMEOUT_MS: u64 = 1000;
const MAX_TIMEOUT_MS: u64 = 30_000;

/// Marks are decimal strings, since JSON readers round large numbers.
fn mark(value: &Value) -> Option<u64> {
    value.as_str()?.parse().ok().filter(|&mark| mark <= MAX_MARK)
}

fn each<T>(list: &Value, read: impl Fn(&Value) -> Option<T>) -> Option<Vec<T>> {
    list.as_array()?.iter().map(read).collect()
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(Into::into)
}

pub(crate) fn write_request(queries: &[Query], timeout: Duration) -> String {
    let operation = |query: &Query| match query {
        Query::Reserve(Reservation { key, floor, count, limit }) => {
            let [floor, count, limit] = [floor, count, limit].map(u64::to_string);
            json!({ "reserve": { "key": key, "floor": floor, "count": count, "limit": limit } })
        }
        Query::Look(keys) => json!({ "look": keys }),
        Query::List(prefix) => json!({ "list": prefix }),
    };
    let (operations, timeout_ms) =
        (queries.iter().map(operation).collect::<Value>(), timeout.as_millis() as u64);
    json!({ "version": VERSION, "timeout_ms": timeout_ms, "operations": operations }).to_string()
}

fn read_query(operation: &Value) -> Option<Query> {
    let (kind, value) = operation.as_object().filter(|one| one.len() == 1)?.iter().next()?;
    Some(match kind.as_str() {
        "reserve" => Query::Reserve(Reservation {
            key: text(&value["key"])?,
            floor: mark(&value["floor"])?,
            count: mark(&value["count"])?,
            limit: mark(&value["limit"])?,
        }),
        "look" => Query::Look(each(value, text)?),
        "list" => Query::List(text(value)?),
        _ => return None,
    })
}

/// The operations of a request, and how long its client waits. Fails with `invalid_argument`.
pub fn read_request(body: &[u8]) -> Result<(Vec<Query>, Duration)> {
    let request: Value = serde_json::from_slice(body)
        .map_err(|error| err!(InvalidArgument, "the body is not JSON: {error}"))?;
    if request["version"] != VERSION {
        return Err(err!(
            InvalidArgument,
            "this service speaks version {VERSION} of the store's protocol, and the request does \
             not; upgrade the service before its clients"
        ));
    }
    let queries = each(&request["operations"], read_query).ok_or_else(|| {
        err!(
            InvalidArgument,
            "operations must be a list of reserve, look and list, with floor, count and limit as \
             decimal strings below 2^63"
        )
    })?;
    let keys =
        queries.iter().map(|query| if let Query::Look(keys) = query { keys.len() } else { 0 });
    if !(1..=MAX_OPERATIONS).contains(&queries.len()) || keys.sum::<usize>() > MAX_KEYS {
        return Err(err!(
            InvalidArgument,
            "a request has 1 to {MAX_OPERATIONS} operations, and looks at {MAX_KEYS} keys at most"
        ));
    }
    // A reply is held whole until it is sent, and each list may be as large as a name's keys.
    if queries.len() > 1 && queries.iter().any(|query| matches!(query, Query::List(_))) {
        return Err(err!(InvalidArgument, "a list must be the only operation of its request"));
    }
    let timeout_ms = request["timeout_ms"].as_f64().map_or(DEFAULT_TIMEOUT_MS, |ms| ms as u64);
    Ok((queries, Duration::from_millis(timeout_ms.clamp(MIN_TIMEOUT_MS, MAX_TIMEOUT_MS))))
}

/// The body of a reply.
pub fn write_reply(outcomes: &[Outcome]) -> String {
    let result = |outcome: &Outcome| match outcome {
        Outcome::Mark(mark) => json!({ "mark": mark.to_string() }),
        Outcome::Sight(Sight { unix_ms, cap, marks, .. }) => json!({
            "unix_ms": unix_ms,
            "cap": cap.unwrap_or(MAX_MARK).to_string(),
            "marks": marks.iter().map(u64::to_string).collect::<Value>(),
        }),
        Outcome::Keys(keys) => {
            let pairs = keys.iter().map(|(key, mark)| json!([key, mark.to_string()]));
            json!({ "keys": pairs.collect::<Value>() })
        }
        Outcome::Refused(error) | Outcome::Failed(error) => json!({ "error": {
            "code": error.code().as_str(),
            "message": error.message(),
            "retryable": error.retryable(),
        } }),
    };
    json!({ "results": outcomes.iter().map(result).collect::<Value>() }).to_string()
}

fn read_error(object: &Value) -> Option<Error> {
    let error = &object["error"];
    let codes = [Code::InvalidConfig, Code::StoreRegressed, Code::StoreUnsafe];
    let code = codes.into_iter().find(|code| error["code"] == code.as_str());
    let message = error["message"].as_str()?.chars().filter(|c| !c.is_control()).take(500);
    let found = Error::new(code.unwrap_or(Code::StoreUnavailable), message.collect::<String>());
    Some(found.with_retryable(error["retryable"].as_bool()?))
}

/// The error in a reply whose status is not 200, if it comes from a service.
pub(crate) fn read_failure(body: &[u8]) -> Option<Error> {
    read_error(&serde_json::from_slice(body).ok()?)
}

/// Nothing, unless the body has a result of the right kind for each query.
pub(crate) fn read_reply(body: &[u8], queries: &[Query]) -> Option<Vec<Outcome>> {
    let reply: Value = serde_json::from_slice(body).ok()?;
    let results = reply["results"].as_array().filter(|results| results.len() == queries.len())?;
    let outcome = |(query, result): (&Query, &Value)| {
        Some(match query {
            _ if result.get("error").is_some() => Outcome::Refused(read_error(result)?),
            Query::Reserve(_) => Outcome::Mark(mark(&result["mark"])?),
            Query::Look(keys) => Outcome::Sight(Sight {
                unix_ms: result["unix_ms"].as_u64().filter(|&ms| ms < 1 << 53)?,
                cap: Some(mark(&result["cap"])?),
                marks: each(&result["marks"], mark).filter(|marks| marks.len() == keys.len())?,
                ..Sight::default()
            }),
            Query::List(_) => {
                Outcome::Keys(each(&result["keys"], |pair| text(&pair[0]).zip(mark(&pair[1])))?)
            }
        })
    };
    queries.iter().zip(results).map(outcome).collect()
}
