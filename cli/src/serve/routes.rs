//! The service's routes, as `openapi.json` describes them.

use hyper::{
    HeaderMap, Request, StatusCode,
    body::{Body, Bytes, Incoming},
};
use serde_json::json;
use tickmint::{
    TextForm,
    admin::gateway,
    driver::{Kind, Want},
};

use super::{
    browsers,
    reply::{JSON, Refusal, Reply, TEXT, json_reply, refuse, reply},
    service::Service,
    settings::Generator,
    tokens,
    values::{decode, issue},
};

/// No route reads a body, but Leaf's clients may send a small one.
const MAX_BODY_BYTES: u64 = 4096;

impl Service {
    pub async fn answer(&self, request: Request<Incoming>) -> Reply {
        if let Some(store) = self.store.as_ref().filter(|_| request.uri().path() == gateway::PATH) {
            // In a box, its state adds nothing to what each of the other requests has to move.
            return Box::pin(store.answer(request)).await;
        }
        let mut allowed = "";
        self.route(&request, &mut allowed).await.unwrap_or_else(|refusal| refusal.reply(allowed))
    }

    fn is_authorised(&self, headers: &HeaderMap) -> bool {
        self.is_open || self.token.as_ref().is_some_and(|token| tokens::is_given(headers, token))
    }

    fn find(&self, kind: &str, name: &str) -> Result<&Generator, Refusal> {
        let is_it = |each: &&Generator| {
            each.driver.config().kind().as_str() == kind
                && each.names.iter().any(|other| other == name)
        };
        match self.generators.iter().find(is_it) {
            Some(generator) => Ok(generator),
            None => {
                refuse(StatusCode::NOT_FOUND, "no generator of this kind and name is configured")
            }
        }
    }

    /// The generator behind a route of Leaf's. Leaf gives Snowflake IDs for any key, all from one
    /// generator, and so a key that is not configured goes to `default` or to the only one.
    fn find_for_leaf(&self, kind: &str, key: &str) -> Result<&Generator, Refusal> {
        if kind == "segment" {
            return self.find("segments", key);
        }
        self.find(kind, key).or_else(|_| self.find(kind, "default")).or_else(|refusal| {
            let mut all = self
                .generators
                .iter()
                .filter(|each| each.driver.config().kind() == Kind::Snowflake);
            all.next().filter(|_| all.next().is_none()).ok_or(refusal)
        })
    }

    /// Refuses a request that would change something, if no one meant to make it.
    fn check_intended(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if browsers::is_prefetch(headers) {
            refuse(StatusCode::FORBIDDEN, "a prefetch issues nothing")
        } else if self.is_open && browsers::is_cross_origin(headers) {
            refuse(StatusCode::FORBIDDEN, "a page of another origin may draw only with a token")
        } else {
            Ok(())
        }
    }

    /// Leaves the methods that the route takes in `allowed`.
    async fn route(
        &self,
        request: &Request<Incoming>,
        allowed: &mut &'static str,
    ) -> Result<Reply, Refusal> {
        let (path, method, authorised) =
            (request.uri().path(), request.method(), self.is_authorised(request.headers()));
        if !authorised && path != "/health" {
            return refuse(
                StatusCode::UNAUTHORIZED,
                "give the token, as Authorization: Bearer TOKEN",
            );
        }
        if request.body().size_hint().lower() > MAX_BODY_BYTES {
            return refuse(StatusCode::PAYLOAD_TOO_LARGE, "no route takes a body; use the query");
        }
        let mut allow = |methods: &'static str| {
            *allowed = methods;
            match methods.split(", ").any(|each| method == each) {
                true => Ok(()),
                false => {
                    refuse(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
                }
            }
        };
        let query =
            || form_urlencoded::parse(request.uri().query().unwrap_or("").as_bytes()).collect();
        let mut parts = path.split('/').skip(1);
        match std::array::from_fn(|_| parts.next()) {
            [
                Some("api"),
                Some(kind @ ("snowflake" | "segment")),
                Some("get"),
                Some(name),
                None,
            ] => {
                self.check_intended(request.headers())?;
                let Generator { driver, .. } = self.find_for_leaf(kind, name)?;
                let id = match driver.try_next() {
                    Some(id) => id,
                    None => driver.begin(Want::Value)?.finish_async().await?.value(),
                };
                Ok(reply(
                    TEXT,
                    Bytes::copy_from_slice(TextForm::Decimal.encode(id as u64, false).as_bytes()),
                ))
            }
            [Some("v1"), Some(kind), Some(name), None, _] => {
                allow("GET, POST")?;
                self.check_intended(request.headers())?;
                Ok(json_reply(&issue(self.find(kind, name)?, query()).await?))
            }
            [Some("v1"), Some(kind @ "snowflake"), Some(name), Some("drop_reserved"), None] => {
                allow("POST")?;
                self.check_intended(request.headers())?;
                self.find(kind, name)?.driver.drop_reserved();
                Ok(json_reply(&json!({})))
            }
            [
                Some("v1"),
                Some(kind @ ("snowflake" | "orders" | "hlc")),
                Some(name),
                Some("decode"),
                None,
            ] => {
                allow("GET, HEAD")?;
                Ok(json_reply(&decode(&self.find(kind, name)?.driver, query())?))
            }
            [Some("v1"), Some("store"), None, ..] => refuse(
                StatusCode::NOT_FOUND,
                "this service is no store; start it with --store-only, or with --names and its clients' names",
            ),
            [Some("health"), None, ..] => allow("GET, HEAD").map(|()| self.health(authorised)),
            [Some("metrics"), None, ..] => allow("GET, HEAD").map(|()| self.metrics()),
            [Some("openapi.json"), None, ..] => {
                allow("GET, HEAD").map(|()| reply(JSON, include_str!("openapi.json")))
            }
            _ => refuse(StatusCode::NOT_FOUND, "there is no such route; see /openapi.json"),
        }
    }
}
