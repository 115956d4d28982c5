//! Store URLs as drivers and frameworks write them. No part but the hosts and path is ever shown.
//!
//! A URL library would refuse several hosts, and passwords that people leave unescaped.

use std::fmt;

use percent_encoding::percent_decode_str;
use tickmint_core::{Error, Result, err};

const MAX_LEN: usize = 4096;
/// Parameters are mostly other drivers' and are passed over, but a misspelling of these would
/// quietly drop encryption or lead to other marks.
const NEVER_IGNORED: [&str; 10] =
    ["ssl", "tls", "segment", "table", "leaf", "schema", "accept", "maxid", "hostaddr", "service"];
/// Those of Connector/J and libpq that only look like them.
const HARMLESS: [&str; 7] = [
    "useinformationschema",
    "sslcompression",
    "sslsni",
    "sslnegotiation",
    "enabledtlsprotocols",
    "tlsversions",
    "cachecallablestmts",
];

pub(super) struct Url {
    pub text: String,
    /// The scheme, less any `jdbc:` and anything from a `+` or `-` on.
    pub kind: String,
    /// What followed that, such as `sentinel` or `asyncpg`.
    pub variant: String,
    pub user: Option<String>,
    pub password: Option<String>,
    pub hosts: Vec<Host>,
    /// With no slash at either end.
    pub path: String,
    pub fragment: String,
    /// Each name in lower case with no `-` or `_`, and its value.
    parameters: Vec<(String, String)>,
    secrets: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Host {
    /// A name, an address, or the path of a socket.
    pub name: String,
    pub port: u16,
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

/// Spellings such as `ssl-mode`, `ssl_mode` and `sslMode` made one.
pub(super) fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_'], "")
}

pub(super) fn fault(text: &str) -> Error {
    err!(InvalidConfig, "the store's URL {text}")
}

impl Host {
    /// The port is 0 if there is none.
    fn parse(text: &str) -> Option<Self> {
        let (name, port) = match text.strip_prefix('[') {
            Some(rest) => rest.split_once(']')?,
            None => text.split_at(text.find(':').unwrap_or(text.len())),
        };
        let port = if port.is_empty() { 0 } else { port.strip_prefix(':')?.parse().ok()? };
        let name = if name.is_empty() { "localhost".into() } else { decode(name) };
        (!name.contains(char::is_whitespace)).then_some(Self { name, port })
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, port } = self;
        if name.contains(':') { write!(f, "[{name}]:{port}") } else { write!(f, "{name}:{port}") }
    }
}

impl Url {
    /// Nothing, if there is no `://`.
    pub fn parse(text: &str) -> Result<Option<Self>> {
        if text.len() > MAX_LEN {
            return Err(err!(InvalidArgument, "a store's URL is at most {MAX_LEN} characters"));
        }
        let Some((scheme, rest)) = text.split_once("://") else { return Ok(None) };
        let scheme = scheme.to_ascii_lowercase();
        let scheme = scheme.trim_start_matches("jdbc:");
        let (kind, variant) = scheme.split_once(['+', '-']).unwrap_or((scheme, ""));
        let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        // Only Sentinel's URLs have a fragment. Elsewhere a # belongs to a password.
        let last = [query, path, hosts].into_iter().find(|part| !part.is_empty()).unwrap_or("");
        let fragment =
            last.rsplit_once('#').filter(|_| variant == "sentinel").map(|(_, name)| name);
        let ending = fragment.map(|name| format!("#{name}")).unwrap_or_default();
        let [query, path, hosts] =
            [query, path, hosts].map(|part| part.strip_suffix(&ending).unwrap_or(part));
        let pairs =
            query.split_terminator('&').map(|pair| pair.split_once('=').unwrap_or((pair, "true")));
        let parameters: Vec<_> =
            pairs.map(|(name, value)| (plain(&decode(name)), decode(value))).collect();
        // These would be shown, and may be a password after the wrong separator.
        let stray = [hosts, path].iter().any(|part| part.contains(['@', '=', ';', '&']))
            || parameters.iter().any(|(name, _)| name.contains('@'));
        let hosts: Option<Vec<_>> = hosts.split(',').map(|host| Host::parse(host.trim())).collect();
        let Some(hosts) = hosts.filter(|_| !stray) else {
            return Err(fault(
                "is malformed. Parameters come after ?, as name=value joined by &; in a password, write / as %2F and ? as %3F",
            ));
        };
        let mut url = Self {
            text: text.into(),
            kind: kind.into(),
            variant: variant.into(),
            user: None,
            password: None,
            hosts,
            path: decode(path.trim_matches('/')),
            fragment: decode(fragment.unwrap_or("")),
            parameters,
            secrets: Vec::new(),
        };
        let given = |text: &str| Some(decode(text)).filter(|text| !text.is_empty());
        url.user = url.take(&["user", "username"]).or(given(user));
        url.password = url.take_secret("password").or(given(password));
        url.secrets.extend(given(password));
        Ok(Some(url))
    }

    /// Removes the parameters with these names, and returns the last value that is not empty.
    pub fn take(&mut self, names: &[&str]) -> Option<String> {
        let taken = self.parameters.extract_if(.., |(name, _)| names.contains(&name.as_str()));
        taken.map(|(_, value)| value).filter(|value| !value.is_empty()).last()
    }

    /// For a server whose URLs may give a password alone in the place of the user.
    pub fn take_user_as_password(&mut self) {
        if self.password.is_none() {
            self.password = self.user.take().inspect(|secret| self.secrets.push(secret.clone()));
        }
    }

    pub fn take_secret(&mut self, name: &str) -> Option<String> {
        self.take(&[name]).inspect(|secret| self.secrets.push(secret.clone()))
    }

    /// Takes in the parameters that may stand for the host and port.
    pub fn default_port(&mut self, port: u16) -> Result<()> {
        let given = self.take(&["port"]).map(|port| port.parse());
        let port =
            given.unwrap_or(Ok(port)).map_err(|_| fault("has a port that is not a number"))?;
        if let Some(name) = self.take(&["host", "socket", "unixsocket"]) {
            self.hosts = vec![Host { name, port: self.hosts[0].port }];
        }
        self.hosts.iter_mut().filter(|host| host.port == 0).for_each(|host| host.port = port);
        Ok(())
    }

    /// Refuses what is left, if it looks as though it mattered.
    pub fn finish(&self) -> Result<()> {
        if self
            .parameters
            .iter()
            .any(|(_, value)| value.contains(['?', ';']) && value.contains('='))
        {
            return Err(fault("has parameters that are not joined by &"));
        }
        let matters = |name: &&String| {
            NEVER_IGNORED.iter().any(|word| name.contains(word))
                && !HARMLESS.contains(&name.as_str())
        };
        match self.parameters.iter().map(|(name, _)| name).find(matters) {
            Some(name) => {
                Err(fault(&format!("has the parameter {name:.40}, which this store does not take")))
            }
            None => Ok(()),
        }
    }

    /// Takes passwords out of what a server or client has said.
    pub fn scrub(&self, text: String) -> String {
        self.secrets.iter().fold(text, |text, secret| text.replace(secret, "***"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_read_as_people_write_them() {
        #[rustfmt::skip]
        let cases = [
            ("postgresql+asyncpg://app:p%40ss@db/shop", "postgresql app p@ss db:1 shop"),
            ("postgres://app:p@s#s:1@db:6432/shop/", "postgres app p@s#s:1 db:6432 shop"),
            ("JDBC:MySQL://a,b:7/shop?user=me@cloud&password=a#b+c", "mysql me@cloud a#b+c a:1,b:7 shop"),
            ("postgres:///shop?host=/run/postgresql&port=9", "postgres - - /run/postgresql:9 shop"),
            ("redis://:100%@[::1]:7000", "redis - 100% [::1]:7000 "),
            ("redis-sentinel://a:5,b/2#main", "redis - - a:5,b:1 2"),
        ];
        for (text, expected) in cases {
            let mut url = Url::parse(text).unwrap().unwrap();
            url.default_port(1).unwrap();
            let hosts: Vec<_> = url.hosts.iter().map(Host::to_string).collect();
            let [user, password] = [url.user, url.password].map(|part| part.unwrap_or("-".into()));
            assert_eq!(
                format!("{} {user} {password} {} {}", url.kind, hosts.join(","), url.path),
                expected
            );
        }
    }
}
