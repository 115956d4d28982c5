//! The service's replies, and the status that each error gets.

use http_body_util::Full;
use hyper::{
    Response, StatusCode,
    body::Bytes,
    header::{self, HeaderValue},
};
use serde_json::{Value, json};
use tickmint::{Code, Error};

use crate::json;

pub(super) const JSON: &str = "application/json";
pub(super) const TEXT: &str = "text/plain; charset=utf-8";

pub(super) type Reply = Response<Full<Bytes>>;
pub(super) struct Refusal(pub StatusCode, pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.code() {
            code if code.is_bad_value() && code != Code::InvalidConfig => StatusCode::BAD_REQUEST,
            Code::DriftExceeded => StatusCode::BAD_REQUEST,
            Code::Exhausted if !error.retryable() => StatusCode::CONFLICT,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, error)
    }
}

impl Refusal {
    /// `allowed` has the methods that the route takes.
    pub fn reply(self, allowed: &'static str) -> Reply {
        let Self(status, error) = self;
        let mut reply = json_reply(&json!({ "error": json::error(&error) }));
        *reply.status_mut() = status;
        let (name, value) = match status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::METHOD_NOT_ALLOWED => (header::ALLOW, allowed),
            StatusCode::SERVICE_UNAVAILABLE => (header::RETRY_AFTER, "1"),
            _ => return reply,
        };
        reply.headers_mut().insert(name, HeaderValue::from_static(value));
        reply
    }
}

pub(super) fn refuse<T>(status: StatusCode, message: &str) -> Result<T, Refusal> {
    Err(Refusal(status, Error::new(Code::InvalidArgument, message)))
}

pub(super) fn reply(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    reply.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(content_type));
    // A cached reply would be a repeat.
    reply.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    reply
}

pub(super) fn json_reply(value: &Value) -> Reply {
    reply(JSON, value.to_string())
}
