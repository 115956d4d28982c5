//! What a URL asks of TLS, in the spellings of the common drivers.

use std::{fs, sync::Arc};

use rustls::{
    ClientConfig,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::{CertifiedKey, SingleCertAndKey},
};
use tickmint_core::Result;

pub(super) use super::certificate::Mode;
use super::{
    Fault, Outcome,
    certificate::Verifier,
    url::{Url, fault, plain},
};

/// A parameter's name, and what it means by true and by false.
type Spelling = (&'static str, Mode, Option<Mode>);

/// These say how much to verify. If there are several, the strictest holds.
const LEVELS: &[Spelling] = &[
    ("sslmode", Mode::VerifyFull, Some(Mode::Off)),
    ("verifyservercertificate", Mode::VerifyCa, None),
    ("sslverifycert", Mode::VerifyCa, None),
    ("sslverifyidentity", Mode::VerifyFull, None),
    ("sslaccept", Mode::VerifyFull, None),
    ("sslcertreqs", Mode::VerifyFull, None),
    ("sslfactory", Mode::VerifyFull, None),
];
/// These turn TLS on or off. As in pgjdbc and Connector/J, they give way to a level.
const SWITCHES: &[Spelling] = &[
    ("ssl", Mode::VerifyFull, Some(Mode::Off)),
    ("tls", Mode::VerifyFull, Some(Mode::Off)),
    ("usessl", Mode::Encrypt, Some(Mode::Off)),
    ("requiressl", Mode::Encrypt, None),
];

pub(super) struct Tls {
    pub mode: Mode,
    authority: Option<String>,
    identity: Option<(String, String)>,
}

/// The files of a [`Tls`], in PEM. They are read for each connection, and so may be renewed.
pub(super) struct Files {
    /// With none, the public authorities are trusted.
    pub authority: Option<String>,
    /// The client's certificate and key.
    pub identity: Option<(String, String)>,
}

/// What holds where the URL is silent.
pub(super) struct Defaults {
    /// The mode of a URL that says nothing at all about TLS.
    pub mode: Mode,
    /// The mode that the environment asks for.
    pub asked: Option<Mode>,
    /// It is used only if TLS is required.
    pub authority: Option<String>,
    pub identity: Option<(String, String)>,
}

impl From<Mode> for Defaults {
    fn from(mode: Mode) -> Self {
        Self { mode, asked: None, authority: None, identity: None }
    }
}

impl Mode {
    /// Reads the name of a mode, in the spelling of any driver.
    pub fn named(value: &str) -> Option<Self> {
        Some(match value {
            "disable" | "disabled" => Self::Off,
            "allow" | "prefer" | "preferred" => Self::Prefer,
            "require"
            | "required"
            | "none"
            | "noverify"
            | "skipverify"
            | "acceptinvalidcerts"
            | "trust"
            | r#"{"rejectunauthorized":false}"#
            | "org.postgresql.ssl.nonvalidatingfactory" => Self::Encrypt,
            "verifyca" => Self::VerifyCa,
            "verifyfull" | "verifyidentity" | "{}" | r#"{"rejectunauthorized":true}"# => {
                Self::VerifyFull
            }
            _ => return None,
        })
    }

    /// Takes these parameters out of `url`, and returns the strictest mode that they ask for.
    fn strictest(url: &mut Url, spellings: &[Spelling]) -> Result<Option<Self>> {
        let mut asked = None;
        for &(name, on, off) in spellings {
            let Some(value) = url.take(&[name]) else { continue };
            // A space in JSON may have been written as a plus sign.
            asked = asked.max(match plain(&value).replace([' ', '+'], "").trim_start_matches("cert") {
                "true" | "1" | "yes" | "on" | "strict" => Some(on),
                "required" | "optional" if name == "sslcertreqs" => Some(on),
                "false" | "0" | "no" | "off" => off,
                "org.postgresql.ssl.libpqfactory" => None,
                "org.postgresql.ssl.defaultjavasslfactory" => Some(Self::VerifyCa),
                value => Some(Self::named(value).ok_or_else(|| {
                    fault(&format!("has an unknown {name}; use disable, prefer, require, verify-ca or verify-full"))
                })?),
            });
        }
        Ok(asked)
    }
}

impl Tls {
    pub const OFF: Self = Self { mode: Mode::Off, authority: None, identity: None };

    pub fn new(url: &mut Url, defaults: impl Into<Defaults>) -> Result<Self> {
        let defaults = defaults.into();
        let mut asked = Mode::strictest(url, LEVELS)?.or(Mode::strictest(url, SWITCHES)?);
        if url.is_secure() {
            if asked == Some(Mode::Off) {
                return Err(fault("asks for TLS in its scheme, and turns it off in a parameter"));
            }
            asked = Some(asked.unwrap_or(Mode::VerifyFull).max(Mode::Encrypt));
        }
        let asked = asked.or(defaults.asked);
        let mut authority = url.take(&["sslrootcert", "sslca", "sslcacerts"]);
        let identity =
            match (url.take(&["sslcert", "sslcertfile"]), url.take(&["sslkey", "sslkeyfile"])) {
                (Some(certificate), Some(key)) => Some((certificate, key)),
                (None, Some(_)) => return Err(fault("has sslkey, and needs sslcert with it")),
                // Prisma calls the authority sslcert.
                (certificate, None) => {
                    authority = authority.or(certificate);
                    None
                }
            };
        let authority = authority.or(defaults
            .authority
            .filter(|path| asked >= Some(Mode::Encrypt) || (asked.is_none() && path == "system")));
        let mut mode = match (asked, authority.as_deref()) {
            (Some(Mode::Off), _) => Mode::Off,
            (None, Some(_)) | (_, Some("system")) => Mode::VerifyFull,
            (Some(mode), Some(_)) => mode.max(Mode::VerifyCa),
            // Anyone can have a public authority's certificate for some host.
            (Some(Mode::VerifyCa), None) => Mode::VerifyFull,
            (mode, None) => mode.unwrap_or(defaults.mode),
        };
        let authority = authority.filter(|path| path != "system");
        let checks_name = url.take(&["sslcheckhostname"]).map(|value| plain(&value));
        if matches!(checks_name.as_deref(), Some("false" | "0")) && authority.is_some() {
            mode = mode.min(Mode::VerifyCa);
        }
        Ok(Self { mode, authority, identity: identity.or(defaults.identity) })
    }

    pub fn files(&self) -> Outcome<Files> {
        // The clients use the process's provider, and would panic if there were none to choose.
        let _ = aws_lc_rs::default_provider().install_default();
        let read = |path: &String| {
            fs::read_to_string(path)
                .map_err(|error| Fault::Config(format!("{path} cannot be read: {error}")))
        };
        let identity = self
            .identity
            .as_ref()
            .map(|(certificate, key)| Outcome::Ok((read(certificate)?, read(key)?)));
        Ok(Files {
            authority: self.authority.as_ref().map(read).transpose()?,
            identity: identity.transpose()?,
        })
    }

    /// For a client that leaves verification to its user.
    pub fn client_config(&self) -> Outcome<ClientConfig> {
        let Files { authority, identity } = self.files()?;
        let build = || -> Result<_, crate::HostError> {
            let certificates = |pem: &str| {
                CertificateDer::pem_slice_iter(pem.as_bytes()).collect::<Result<Vec<_>, _>>()
            };
            let provider = Arc::new(aws_lc_rs::default_provider());
            let authorities = authority.as_deref().map(certificates).transpose()?;
            let verifier = Verifier::new(self.mode, authorities, &provider)?;
            let builder = ClientConfig::builder_with_provider(provider.clone())
                .with_safe_default_protocol_versions()?
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(verifier));
            let Some((chain, key)) = identity else { return Ok(builder.with_no_client_auth()) };
            // The shorter way, `with_client_auth_cert`, refuses a certificate of version 1.
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes())?;
            let key = CertifiedKey::new(
                certificates(&chain)?,
                provider.key_provider.load_private_key(key)?,
            );
            Ok(builder.with_client_cert_resolver(Arc::new(SingleCertAndKey::from(key))))
        };
        build().map_err(|error| Fault::Config(format!("its TLS files are not valid PEM: {error}")))
    }

    /// Starts TLS on a connection to the host `name`.
    #[cfg(any(feature = "mysql", feature = "redis", feature = "service"))]
    pub async fn secure(
        &self,
        name: &str,
        stream: tokio::net::TcpStream,
    ) -> Outcome<tokio_rustls::client::TlsStream<tokio::net::TcpStream>> {
        let name = name.to_owned().try_into().map_err(|error| Fault::of(&error, true))?;
        let connector = tokio_rustls::TlsConnector::from(Arc::new(self.client_config()?));
        Ok(connector.connect(name, stream).await?)
    }
}
