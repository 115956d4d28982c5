//! The service as a store: its one route, its health and its metrics. The rules are the core's.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use http_body_util::{BodyExt, Limited};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Incoming},
};
use tickmint::{
    Error, Health, Result,
    admin::gateway::{self, Gateway, Outcome, Query},
};
use tickmint_core::err;
use tokio::{task, time};

use super::{
    browsers,
    origins::{self, Origins},
    reply::{JSON, Refusal, Reply, refuse, reply},
    tokens::{self, Token},
};
use crate::output;

const MAX_BODY_BYTES: usize = 256 << 10;
/// How long a client may take to send a body.
const BODY_PATIENCE: Duration = Duration::from_secs(10);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
/// `/health` has the store probed if it was last heard of this long ago. An idle service that
/// nobody asks leaves its store alone.
const FRESH: Duration = Duration::from_secs(1);
/// Refusals of one token are logged no more often than this.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct Store {
    gateway: Gateway,
    tokens: Vec<Token>,
    origins: Origins,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// What the latest probe failed with. A request may fail for reasons of its own, so only a
    /// probe counts.
    failure: Option<Error>,
    probed: Option<Instant>,
    is_probing: bool,
    /// The seam that was logged last.
    seam_ms: u64,
    /// By the index of the token, and the result.
    operations: BTreeMap<(usize, &'static str), u64>,
    logged: BTreeMap<usize, Instant>,
}

/// What went wrong behind the service may name its hosts, which are no business of a browser's.
fn shown(error: Error, token: &Token) -> Error {
    if token.access.has_all_names() {
        return error;
    }
    let message = "the store behind the service has failed; its log has the cause";
    Error::new(error.code(), message).with_retryable(error.retryable())
}

impl Store {
    pub fn new(gateway: Gateway, tokens: Vec<Token>, origins: Origins) -> Self {
        Self { gateway, tokens, origins, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) async fn answer(self: &Arc<Self>, request: Request<Incoming>) -> Reply {
        let origin = self.origins.find(request.headers());
        let is_preflight = request.method() == Method::OPTIONS;
        let result = match (is_preflight, &origin) {
            (true, Some(_)) => Ok(reply(JSON, "{}")),
            (true, None) => refuse(StatusCode::FORBIDDEN, "this origin is not among the origins"),
            (false, _) => self.post(request, origin.is_some()).await,
        };
        let mut reply = result.unwrap_or_else(|refusal| refusal.reply("POST"));
        if let Some(origin) = origin {
            origins::admit(reply.headers_mut(), origin, is_preflight);
        }
        reply
    }

    async fn post(
        self: &Arc<Self>,
        request: Request<Incoming>,
        has_allowed_origin: bool,
    ) -> Result<Reply, Refusal> {
        let headers = request.headers();
        let is_it =
            |token: &Token| token.secret.as_ref().is_none_or(|own| tokens::is_given(headers, own));
        let Some(index) = self.tokens.iter().position(is_it) else {
            let message = "the token is missing or wrong; in a store's URL, put it before the host, between : and @";
            return refuse(StatusCode::UNAUTHORIZED, message);
        };
        let token = &self.tokens[index];
        if token.secret.is_none() && !has_allowed_origin && browsers::is_cross_origin(headers) {
            return refuse(StatusCode::FORBIDDEN, "this origin is not among the origins");
        }
        if request.method() != Method::POST {
            return refuse(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method");
        }
        let too_large = || refuse(StatusCode::PAYLOAD_TOO_LARGE, "a body has 256 KiB at most");
        if request.body().size_hint().lower() > MAX_BODY_BYTES as u64 {
            return too_large();
        }
        let body = Limited::new(request.into_body(), MAX_BODY_BYTES).collect();
        let (queries, timeout) = match time::timeout(BODY_PATIENCE, body).await {
            Ok(Ok(body)) => gateway::read_request(&body.to_bytes())?,
            Ok(Err(_)) => return too_large(),
            Err(_) => return refuse(StatusCode::REQUEST_TIMEOUT, "the body did not arrive"),
        };
        let deadline = Instant::now() + timeout;
        let Ok(Ok(turn)) = time::timeout(timeout, token.turns.clone().acquire_owned()).await else {
            self.probe_soon();
            return Err(err!(
                StoreUnavailable,
                "earlier requests of this token are still waiting for the store"
            )
            .into());
        };
        let store = self.clone();
        let served = task::spawn_blocking(move || (store.serve(index, queries, deadline), turn).0);
        let body =
            served.await.map_err(|_| err!(Internal, "the service failed on this request"))?;
        Ok(reply(JSON, body?))
    }

    fn serve(
        self: &Arc<Self>,
        index: usize,
        queries: Vec<Query>,
        deadline: Instant,
    ) -> Result<String> {
        let (token, count) = (&self.tokens[index], queries.len() as u64);
        let served = self.gateway.serve(&token.access, queries, deadline);
        self.log_seam();
        let mut outcomes = served.map_err(|error| {
            self.note(index, "failed", count, Some(&error));
            self.probe_soon();
            shown(error, token)
        })?;
        for outcome in &mut outcomes {
            match outcome {
                Outcome::Refused(error) => self.note(index, "refused", 1, Some(error)),
                Outcome::Failed(error) => {
                    self.note(index, "failed", 1, Some(error));
                    self.probe_soon();
                    *error = shown(error.clone(), token);
                }
                _ => self.note(index, "ok", 1, None),
            }
        }
        Ok(gateway::write_reply(&outcomes))
    }

    fn note(&self, index: usize, result: &'static str, count: u64, error: Option<&Error>) {
        let mut state = self.state();
        *state.operations.entry((index, result)).or_default() += count;
        let is_due = state.logged.get(&index).is_none_or(|at| at.elapsed() > LOG_INTERVAL);
        if let Some(error) = error.filter(|_| is_due) {
            state.logged.insert(index, Instant::now());
            drop(state);
            output::log(
                "warning",
                &format!("token '{}' {result}: {error}", self.tokens[index].label),
            );
        }
    }

    fn log_seam(&self) {
        let seam = self.gateway.seam();
        if std::mem::replace(&mut self.state().seam_ms, seam.unix_ms) < seam.unix_ms {
            output::log("warning", &format!("store: {seam}"));
        }
    }

    /// Looks at the store, and blocks until it answers.
    pub fn probe(&self) -> Result<()> {
        let result = self.gateway.settle(Instant::now() + PROBE_TIMEOUT);
        self.log_seam();
        let mut state = self.state();
        let was_failing = std::mem::replace(&mut state.failure, result.clone().err()).is_some();
        (state.probed, state.is_probing) = (Some(Instant::now()), false);
        drop(state);
        match &result {
            Err(error) if !was_failing => output::log("warning", &format!("store: {error}")),
            Ok(()) if was_failing => output::log("info", "store: it answers again"),
            _ => {}
        }
        result
    }

    fn probe_soon(self: &Arc<Self>) {
        let mut state = self.state();
        if !state.is_probing && state.probed.is_none_or(|at| at.elapsed() > FRESH) {
            state.is_probing = true;
            let store = self.clone();
            task::spawn_blocking(move || store.probe());
        }
    }

    /// What the latest probe found. It never waits for the store.
    pub fn health(self: &Arc<Self>) -> Health {
        self.probe_soon();
        self.gateway.health(self.state().failure.as_ref())
    }

    pub fn metrics(&self) -> String {
        let name = "tickmint_store_operations_total";
        let mut text = format!(
            "# HELP {name} Operations that clients have asked of the service as a store.\n\
             # TYPE {name} counter\n"
        );
        let state = self.state();
        for (index, Token { label, .. }) in self.tokens.iter().enumerate() {
            for result in ["ok", "refused", "failed"] {
                let count = state.operations.get(&(index, result)).unwrap_or(&0);
                text += &format!("{name}{{token=\"{label}\",result=\"{result}\"}} {count}\n");
            }
        }
        text
    }
}
