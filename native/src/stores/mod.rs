//! Stores: each implements the one operation, `reserve`.

mod memory;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::{sync::Arc, time::Duration};

pub use memory::MemoryStore;
pub(crate) use memory::inherited;
use tickmint_core::{Failure, Reservation, Result, StoreLocation, err};

/// Keeps marks. [`Reservation`] has the contract.
///
/// A store commits on a connection of its own, never inside the application's transaction. It is
/// called from refill threads, by several at once for different keys.
pub trait Store: Send + Sync {
    /// Applies `reservation` atomically and durably, and returns the mark as it was before.
    /// An answer that takes longer than `timeout` is ignored.
    fn reserve(&self, reservation: &Reservation, timeout: Duration) -> Result<u64, Failure>;
}

impl<T: Store + ?Sized> Store for Arc<T> {
    fn reserve(&self, reservation: &Reservation, timeout: Duration) -> Result<u64, Failure> {
        T::reserve(self, reservation, timeout)
    }
}

/// The built-in store at `location`, not yet connected. The core and the host serve the others.
pub(crate) fn built_in(location: &StoreLocation) -> Result<Option<Arc<dyn Store>>> {
    match location {
        StoreLocation::Memory | StoreLocation::Host => Ok(None),
        #[cfg(feature = "sqlite")]
        StoreLocation::File(path) => Ok(Some(Arc::new(sqlite::Sqlite::new(path)?))),
        #[cfg(not(feature = "sqlite"))]
        StoreLocation::File(_) => Err(err!(InvalidConfig, "a file store needs the sqlite feature")),
        StoreLocation::Url(_) => Err(err!(
            InvalidConfig,
            "store is a URL of a kind that is not built in; give a file's path (starting with ./ \
             if it holds a colon), \"memory:\" or a store of your own"
        )),
    }
}
