//! Who may use the service as a store, and for what.

use std::{collections::BTreeMap, env, sync::Arc};

use hyper::{HeaderMap, header};
use subtle::ConstantTimeEq;
use tickmint::{
    Error, Result,
    admin::gateway::{Access, Limits},
};
use tickmint_core::err;
use tokio::sync::Semaphore;
use toml::Table;

use super::file::take;

const MIN_SECRET: usize = 16;
/// How many requests of one token are at the store at once. The rest wait their turn, so a token
/// that floods the service delays only itself.
const TURNS: usize = 4;

pub struct Token {
    /// What logs and metrics call it.
    pub label: String,
    /// With none, it stands for callers who give no token.
    pub secret: Option<String>,
    pub access: Access,
    pub turns: Arc<Semaphore>,
}

/// Whether a request gives `secret` as its bearer token.
pub fn is_given(headers: &HeaderMap, secret: &str) -> bool {
    let given =
        headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && given.trim().as_bytes().ct_eq(secret.as_bytes()).into()
    })
}

pub fn check_secret(text: String) -> Result<String> {
    match text.trim() {
        secret if secret.len() >= MIN_SECRET => Ok(secret.into()),
        _ => Err(err!(InvalidConfig, "the token must have {MIN_SECRET} characters or more")),
    }
}

/// Reads a list of names, in which `*` stands for all.
pub fn names(listed: Vec<String>) -> Option<Vec<String>> {
    let names: Vec<String> = listed
        .iter()
        .map(|name| name.trim())
        .filter(|name| !name.is_empty())
        .map(Into::into)
        .collect();
    Some(names).filter(|names| names.iter().all(|name| name != "*"))
}

/// Takes the limits out of a table. Those that it leaves out are as in `defaults`.
pub fn limits(table: &mut Table, mut defaults: Limits) -> Result<Limits> {
    for (name, limit) in [
        ("max_count", &mut defaults.max_count),
        ("max_per_minute", &mut defaults.max_per_minute),
        ("max_ahead_ms", &mut defaults.max_ahead_ms),
    ] {
        *limit = take!(table, name, "a whole number").unwrap_or(*limit);
    }
    defaults.max_keys_per_hour =
        take!(table, "max_keys_per_hour", "a whole number").or(defaults.max_keys_per_hour);
    Ok(defaults)
}

impl Token {
    pub fn new(label: &str, secret: Option<String>, limits: Limits) -> Result<Self> {
        let (access, turns) = (Access::new(limits)?, Arc::new(Semaphore::new(TURNS)));
        Ok(Self { label: label.into(), secret, access, turns })
    }

    fn read(label: &str, mut table: Table, defaults: &Limits) -> Result<Self> {
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        if label == "default" || !(1..=64).contains(&label.len()) || !label.bytes().all(is_plain) {
            return Err(err!(
                InvalidConfig,
                "call it by 1 to 64 of a-z 0-9 . _ -, but not default"
            ));
        }
        let variable: Option<String> = take!(table, "secret_env", "the name of a variable");
        let secret = match (take!(table, "secret", "text"), variable) {
            (Some(secret), None) => secret,
            // The secret itself may have been written in place of the variable's name.
            (None, Some(variable)) => env::var(variable).map_err(|_| {
                err!(InvalidConfig, "the variable that secret_env names is not set")
            })?,
            _ => return Err(err!(InvalidConfig, "give either secret or secret_env")),
        };
        let listed = take!(table, "names", "a list of names").ok_or_else(|| {
            err!(InvalidConfig, "give the names that it may use, or names = [\"*\"] for all")
        })?;
        let limits = limits(&mut table, Limits { names: names(listed), ..defaults.clone() })?;
        match table.keys().next() {
            Some(name) => Err(err!(InvalidConfig, "a token has no setting '{name:.64}'")),
            None => Self::new(label, Some(check_secret(secret)?), limits),
        }
    }
}

/// Takes the tables `[tokens.LABEL]` out of the file.
pub fn read_all(file: &mut Table, defaults: &Limits) -> Result<Vec<Token>> {
    let tables: Option<BTreeMap<String, Table>> =
        take!(file, "tokens", "tables, one for each token");
    let read = |(label, table): (String, Table)| {
        Token::read(&label, table, defaults)
            .map_err(|error| Error::new(error.code(), format!("tokens.{label:.64}: {error}")))
    };
    tables.into_iter().flatten().map(read).collect()
}
