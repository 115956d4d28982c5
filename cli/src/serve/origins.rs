//! The pages that browsers may let use the service as a store (CORS).

use hyper::{
    HeaderMap, Uri,
    header::{self, HeaderName, HeaderValue},
};
use tickmint::Result;
use tickmint_core::err;

/// What a browser is told before it posts.
const PREFLIGHT: [(HeaderName, &str); 4] = [
    (header::ACCESS_CONTROL_ALLOW_METHODS, "POST"),
    (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
    (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    (HeaderName::from_static("access-control-allow-private-network"), "true"),
];

pub struct Origins(Vec<String>);

/// An origin as browsers write it.
fn spell(text: &str) -> Option<String> {
    let text = text.trim().to_ascii_lowercase();
    let uri = Uri::try_from(&text).ok()?;
    if text == "*" {
        return Some(text);
    }
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str());
    let usual_port = if scheme == "https" { ":443" } else { ":80" };
    let is_bare = uri.path_and_query()? == "/" && !authority.contains(['@', '*']);
    is_bare
        .then(|| format!("{scheme}://{}", authority.strip_suffix(usual_port).unwrap_or(authority)))
}

impl Origins {
    pub fn new(listed: Vec<String>) -> Result<Self> {
        let listed = listed.iter().filter(|text| !text.trim().is_empty());
        listed.map(|text| spell(text)).collect::<Option<_>>().map(Self).ok_or_else(|| {
            err!(InvalidConfig, "each of origins is SCHEME://HOST[:PORT] with no path, or *")
        })
    }

    /// The request's origin, if that is allowed.
    pub fn find(&self, request: &HeaderMap) -> Option<HeaderValue> {
        let origin = request.get(header::ORIGIN)?;
        self.0.iter().any(|own| own == "*" || origin == own).then(|| origin.clone())
    }
}

/// Lets a page of `origin` read a reply, or go on from a preflight.
pub fn admit(reply: &mut HeaderMap, origin: HeaderValue, is_preflight: bool) {
    reply.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    if is_preflight {
        reply.extend(PREFLIGHT.map(|(name, value)| (name, HeaderValue::from_static(value))));
    }
}
