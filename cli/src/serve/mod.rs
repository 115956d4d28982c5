//! `tickmint serve`: listening, the bounds on connections, and stopping.

mod browsers;
mod combinations;
mod file;
mod origins;
mod reply;
mod routes;
mod service;
mod settings;
mod store;
mod tokens;
mod values;

use std::{
    convert::Infallible,
    io::{self, Write},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use hyper::{
    header::{CONNECTION, HeaderValue},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::GracefulShutdown,
};
use serde_json::json;
use service::Service;
pub use settings::Arguments;
use settings::Settings;
use tickmint::driver::Want;
use tickmint_core::{StoreLocation, err};
use tokio::{net::TcpListener, sync::Semaphore};
use tokio_io_timeout::TimeoutStream;

use crate::{
    ntp,
    output::{self, Output, Stop},
};

pub const EXAMPLES: &str = "Examples:
  tickmint serve --store ids.db      (then: curl localhost:8080/api/snowflake/get/default)
  TICKMINT_TOKEN=… tickmint serve --store postgres://db/shop --segments payment,refund --listen 0.0.0.0:8080
  TICKMINT_TOKEN=… tickmint serve --store postgres://db/shop --store-only --listen 0.0.0.0:8080
  tickmint serve --config tickmint.toml";

/// How long a client may take to send a request, to begin the next, or to take any of a reply.
const CLIENT_PATIENCE: Duration = Duration::from_secs(10);
const MAX_HEAD_BYTES: usize = 16 << 10;
/// Descriptors that are kept free of clients, for stores, files and the time server.
const SPARE_FILES: u64 = 128;
const DRAIN: Duration = Duration::from_secs(15);
const NTP_INTERVAL: Duration = Duration::from_secs(30);

pub fn run(arguments: Arguments, output: &mut Output) -> Result<(), Stop> {
    let Settings { listen, token, is_open, store, ntp, max_connections, generators } =
        Settings::new(arguments)?;
    // Many systems start a process with room for only 1,024 descriptors.
    let files = rlimit::increase_nofile_limit(u64::from(max_connections) + SPARE_FILES)?;
    let max_connections = files.saturating_sub(SPARE_FILES).clamp(1, max_connections.into()) as u32;
    if generators.iter().any(|each| each.driver.config().store == Some(StoreLocation::Memory)) {
        output::log("warning", output::MEMORY_WARNING);
    }
    // A fault of the settings ends the start. An outage only shows in /health.
    thread::scope(|scope| {
        let warming: Vec<_> = generators
            .iter()
            .filter(|each| store.is_none() || each.is_chosen())
            .map(|each| scope.spawn(|| each.driver.begin(Want::Warm)?.finish().map(drop)))
            .chain(store.iter().map(|store| scope.spawn(|| store.probe())))
            .collect();
        let mut errors = warming.into_iter().filter_map(|thread| thread.join().ok()?.err());
        errors.find(|error| !error.retryable()).map_or(Ok(()), Err)
    })?;
    let offset_ms = ntp.as_deref().map(ntp::offset_ms).map(Mutex::new);
    // Until now a client is refused at once, and can turn to another instance.
    let listener = std::net::TcpListener::bind(listen)
        .map_err(|error| err!(InvalidConfig, "cannot listen on {listen}: {error}"))?;
    let service =
        Arc::new(Service { generators, token, is_open, store: store.map(Arc::new), offset_ms });
    if let Some(server) = ntp {
        let service = Arc::downgrade(&service);
        thread::spawn(move || {
            while let Some(service) = (thread::sleep(NTP_INTERVAL), service.upgrade()).1 {
                service.set_offset(ntp::offset_ms(&server));
            }
        });
    }
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    runtime.block_on(async {
        let stop = stop_signal()?;
        let address = listener.local_addr()?;
        output.line(
            format_args!("listening on http://{address}"),
            || json!({ "listening": address.to_string() }),
        )?;
        output.writer.flush()?;
        listener.set_nonblocking(true)?;
        accept(TcpListener::from_std(listener)?, &service, max_connections, stop).await;
        io::Result::Ok(())
    })?;
    service.generators.iter().for_each(|each| each.driver.close());
    Ok(())
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

async fn accept(
    listener: TcpListener,
    service: &Arc<Service>,
    most: u32,
    stop: impl Future<Output = ()>,
) {
    let (places, graceful) = (Arc::new(Semaphore::new(most as usize)), GracefulShutdown::new());
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(CLIENT_PATIENCE)
        .max_buf_size(MAX_HEAD_BYTES)
        .writev(false);
    let serve = async {
        while let Ok(place) = places.clone().acquire_owned().await {
            let socket = match listener.accept().await {
                Ok((socket, _)) => socket,
                Err(error) => {
                    output::log("warning", &format!("no connection can be accepted: {error}"));
                    tokio::time::sleep(Duration::from_millis(500)).await;
                    continue;
                }
            };
            let _ = socket.set_nodelay(true);
            let mut socket = TimeoutStream::new(socket);
            socket.set_write_timeout(Some(CLIENT_PATIENCE));
            let (service, places) = (service.clone(), places.clone());
            let answer = service_fn(move |request| {
                let (service, is_full) = (service.clone(), places.available_permits() == 0);
                async move {
                    let mut reply = service.answer(request).await;
                    // Clients that keep their connections would shut the others out for good.
                    if is_full {
                        reply.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                    }
                    Ok::<_, Infallible>(reply)
                }
            });
            let connection =
                graceful.watch(http.serve_connection(TokioIo::new(Box::pin(socket)), answer));
            tokio::spawn(async move { drop((connection.await, place)) });
        }
    };
    tokio::select! { () = serve => {}, () = stop => {} }
    drop(listener);
    let _ = tokio::time::timeout(DRAIN, graceful.shutdown()).await;
}
