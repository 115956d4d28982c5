//! What a URL asks of TLS, in the spellings of the common drivers.

use std::{fs, sync::Arc};

use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        WebPkiServerVerifier,
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
    },
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
};
use tickmint_core::Result;

use super::{
    Fault, Outcome,
    url::{Url, fault, plain},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Off,
    /// Encrypts if the server can, and trusts any certificate.
    Prefer,
    Encrypt,
    /// The certificate may be for another host.
    VerifyCa,
    VerifyFull,
}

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

impl Tls {
    pub fn new(url: &mut Url, default: Mode) -> Result<Self> {
        let mut asked = None;
        // Each name, and what it means by true and by false.
        for (name, on, off) in [
            ("sslmode", Mode::VerifyFull, Some(Mode::Off)),
            ("ssl", Mode::VerifyFull, Some(Mode::Off)),
            ("tls", Mode::VerifyFull, Some(Mode::Off)),
            ("usessl", Mode::Encrypt, Some(Mode::Off)),
            ("requiressl", Mode::Encrypt, None),
            ("verifyservercertificate", Mode::VerifyCa, None),
            ("sslverifycert", Mode::VerifyCa, None),
            ("sslverifyidentity", Mode::VerifyFull, None),
            ("sslaccept", Mode::VerifyFull, None),
            ("sslcertreqs", Mode::VerifyFull, None),
        ] {
            let Some(value) = url.take(&[name]) else { continue };
            asked = asked.max(match plain(&value).trim_start_matches("cert") {
                "true" | "1" | "strict" | r#"{"rejectunauthorized":true}"# => Some(on),
                "required" if name == "sslcertreqs" => Some(on),
                "false" | "0" => off,
                "disable" | "disabled" => Some(Mode::Off),
                "allow" | "prefer" | "preferred" => Some(Mode::Prefer),
                "require" | "required" | "none" | "noverify" | "skipverify" | "acceptinvalidcerts" => Some(Mode::Encrypt),
                "verifyca" => Some(Mode::VerifyCa),
                "verifyfull" | "verifyidentity" => Some(Mode::VerifyFull),
                _ => return Err(fault(&format!("has an unknown {name}; use disable, prefer, require, verify-ca or verify-full"))),
            });
        }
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
        let mode = match (asked, authority.as_deref()) {
            (Some(Mode::Off), _) => Mode::Off,
            (None, Some(_)) | (_, Some("system")) => Mode::VerifyFull,
            (Some(mode), Some(_)) => mode.max(Mode::VerifyCa),
            // Anyone can have a public authority's certificate for some host.
            (Some(Mode::VerifyCa), None) => Mode::VerifyFull,
            (mode, None) => mode.unwrap_or(default),
        };
        Ok(Self { mode, authority: authority.filter(|path| path != "system"), identity })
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
            let mut roots = RootCertStore::empty();
            match authority {
                Some(pem) => drop(roots.add_parsable_certificates(certificates(&pem)?)),
                None => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
            }
            let verifier = Verifier(
                self.mode,
                WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()?,
            );
            let builder = ClientConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()?
                .dangerous()
                .with_custom_certificate_verifier(Arc::new(verifier));
            Ok(match identity {
                Some((chain, key)) => builder.with_client_auth_cert(
                    certificates(&chain)?,
                    PrivateKeyDer::from_pem_slice(key.as_bytes())?,
                )?,
                None => builder.with_no_client_auth(),
            })
        };
        build().map_err(|error| Fault::Config(format!("its TLS files are not valid PEM: {error}")))
    }
}

/// Verifies as much as the mode asks.
#[derive(Debug)]
struct Verifier(Mode, Arc<WebPkiServerVerifier>);

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        use CertificateError::{NotValidForName, NotValidForNameContext};
        match self.1.verify_server_cert(certificate, chain, name, ocsp, now) {
            _ if self.0 < Mode::VerifyCa => Ok(ServerCertVerified::assertion()),
            // The name is checked last, so the chain is good.
            Err(rustls::Error::InvalidCertificate(
                NotValidForName | NotValidForNameContext { .. },
            )) if self.0 == Mode::VerifyCa => Ok(ServerCertVerified::assertion()),
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.1.verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        self.1.verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.1.supported_verify_schemes()
    }
}
