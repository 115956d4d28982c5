//! Stores: each implements `reserve`, and most can tell their history.

mod memory;
mod platform;
#[cfg(feature = "network")]
mod server;
#[cfg(feature = "sqlite")]
mod sqlite;
mod traits;
#[cfg(feature = "service")]
pub(crate) mod wire;

use std::{sync::Arc, time::Duration};

pub use memory::MemoryStore;
pub(crate) use memory::inherited;
use tickmint_core::{
    Config, Error, Failure, FileJob, FileResult, Operation, Reply, Reservation, Result, Sight,
    StoreLocation, err,
};
pub use traits::Store;
pub(crate) use traits::{Backend, Sharing};

use crate::clock;

/// The built-in store at `location`, not yet connected. The core and the host serve the others.
pub(crate) fn built_in(location: &StoreLocation) -> Result<Option<Arc<dyn Backend>>> {
    match location {
        StoreLocation::Memory | StoreLocation::Host => Ok(None),
        #[cfg(feature = "sqlite")]
        StoreLocation::File(path) => Ok(Some(Arc::new(sqlite::Sqlite::store(path)?))),
        #[cfg(not(feature = "sqlite"))]
        StoreLocation::File(_) => Err(err!(InvalidConfig, "a file store needs the sqlite feature")),
        #[cfg(feature = "network")]
        StoreLocation::Url(url) => server::open(url)?.map(Some).ok_or_else(unknown_kind),
        #[cfg(not(feature = "network"))]
        StoreLocation::Url(_) => Err(unknown_kind()),
    }
}

/// For callers to whom a failure that may pass is like any other.
pub(crate) fn plain<T>(result: Result<T, Failure>) -> Result<T> {
    result.map_err(|failure| failure.error().clone())
}

fn unknown_kind() -> Error {
    err!(
        InvalidConfig,
        "store is not a URL of a kind that is built in; use postgres://, mysql://, redis://, \
         zk:// or https:// (in Rust, with that feature), or start a file's path with ./ if it holds \
         a colon"
    )
}

/// What the refill threads of one generator call.
#[derive(Clone)]
pub(crate) struct Stores {
    pub main: Main,
    #[cfg(feature = "sqlite")]
    fallback: Option<Arc<sqlite::Sqlite>>,
}

#[derive(Clone)]
pub(crate) enum Main {
    BuiltIn(Arc<dyn Backend>),
    Host(Arc<dyn Store>),
}

impl Stores {
    /// Nothing, if the core or the binding serves the store itself.
    pub fn new(config: &mut Config, host: Option<Arc<dyn Store>>) -> Result<Option<Self>> {
        let backend = config.store.as_ref().map(built_in).transpose()?.flatten();
        if matches!(config.store, Some(StoreLocation::File(_))) && !config.one_machine {
            platform::check_single_machine()?;
        }
        if let Some(backend) = &backend {
            config.describe_store(&backend.identity(), backend.segment_table());
        }
        let host = host.filter(|_| config.store == Some(StoreLocation::Host));
        let Some(main) = backend.map(Main::BuiltIn).or(host.map(Main::Host)) else {
            return Ok(None);
        };
        Ok(Some(Self {
            main,
            #[cfg(feature = "sqlite")]
            fallback: config.fallback().map(sqlite::Sqlite::new).transpose()?.map(Arc::new),
        }))
    }

    /// Carries an operation to the store.
    pub fn serve(&self, operation: &Operation, timeout: Duration) -> Result<Reply, Failure> {
        let mark = |mark: u64| Reply::Mark(mark.into());
        match (&self.main, operation) {
            (Main::BuiltIn(store), Operation::Reserve(each)) => {
                store.reserve(each, timeout).map(mark)
            }
            (Main::Host(store), Operation::Reserve(each)) => store.reserve(each, timeout).map(mark),
            (Main::BuiltIn(store), Operation::Look(keys)) => {
                store.look(keys, timeout).map(Reply::Sight)
            }
            (Main::Host(store), Operation::Look(keys)) => {
                let history = store.history(timeout)?.unwrap_or_default();
                let mark = store.reserve(&Reservation::read(&keys[0]), timeout)?;
                Ok(Reply::Sight(Sight::of_host(&history, mark, clock::wall_ms().max(0) as u64)))
            }
        }
    }

    /// Does work on the fallback file.
    #[cfg_attr(not(feature = "sqlite"), allow(unused_variables))]
    pub fn run(&self, job: &FileJob) -> Result<FileResult> {
        #[cfg(feature = "sqlite")]
        if let Some(file) = &self.fallback {
            return file.run(job);
        }
        Err(err!(InvalidConfig, "a fallback needs the sqlite feature"))
    }
}
