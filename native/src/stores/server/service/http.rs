//! One HTTP connection to one instance of the service.

use std::error::Error;

use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Request, StatusCode,
    body::Bytes,
    client::conn::http1::{self, SendRequest},
};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};

use super::super::{
    host::Host,
    link::{Fault, Outcome},
    tls::{Mode, Tls},
};

/// A list of a million keys fits.
const MAX_REPLY_BYTES: usize = 128 << 20;

pub(super) struct Http(SendRequest<Full<Bytes>>);

fn passing(error: &dyn Error) -> Fault {
    Fault::of(error, false)
}

impl Http {
    pub async fn connect(host: &Host, tls: &Tls) -> Outcome<Self> {
        let stream = host.dial().await?;
        match tls.mode {
            Mode::Off => Self::over(stream).await,
            _ => Self::over(tls.secure(&host.name, stream).await?).await,
        }
    }

    async fn over(stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> Outcome<Self> {
        let (sender, connection) =
            http1::handshake(TokioIo::new(stream)).await.map_err(|error| passing(&error))?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    pub async fn send(&mut self, request: Request<Full<Bytes>>) -> Outcome<(StatusCode, Bytes)> {
        self.0.ready().await.map_err(|error| passing(&error))?;
        let reply = self.0.send_request(request).await.map_err(|error| passing(&error))?;
        let (head, body) = reply.into_parts();
        let body = Limited::new(body, MAX_REPLY_BYTES).collect().await;
        Ok((head.status, body.map_err(|error| passing(&*error))?.to_bytes()))
    }
}
