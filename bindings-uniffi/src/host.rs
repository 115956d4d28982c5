//! What this library asks of the host on threads of its own: its store, its log, and waking a call.
//!
//! Clocks and worker callbacks are not here, since the host calls those itself.

use std::{ptr, sync::Arc, task::Wake, time::Duration};

use tickmint::{
    Failure, Reservation, Store,
    driver::{Host, Notice},
};

use crate::error::callback_failed;

#[derive(uniffi::Enum)]
pub enum Request {
    Reserve {
        key: String,
        floor: i64,
        count: i64,
        limit: i64,
    },
    History,
    Log {
        is_warning: bool,
        text: String,
    },
    /// The call that waits under this ticket may go on.
    Wake {
        ticket: i64,
    },
}

#[derive(uniffi::Enum)]
pub enum Reply {
    Nothing,
    Mark {
        mark: i64,
    },
    History {
        text: String,
    },
    /// The host keeps what was thrown under the ticket.
    Threw {
        text: String,
        ticket: i64,
    },
}

/// What the host knows of its own store.
#[derive(uniffi::Record)]
pub struct StoreTraits {
    has_history: bool,
    /// A hash of the store's identity, if it has one. Stores with equal hashes share a queue.
    identity: Option<i32>,
}

#[uniffi::export(foreign)]
pub trait Callbacks: Send + Sync {
    fn serve(&self, request: Request) -> Reply;
}

/// The callbacks of one generator.
#[derive(Clone, uniffi::Object)]
pub struct RawHost(Arc<dyn Callbacks>);

#[uniffi::export]
impl RawHost {
    #[uniffi::constructor]
    pub fn new(callbacks: Arc<dyn Callbacks>) -> Self {
        Self(callbacks)
    }
}

impl RawHost {
    /// `traits` are those of the host's store, if it has one.
    pub fn for_driver(&self, traits: Option<StoreTraits>) -> Host {
        let (callbacks, store) = (self.0.clone(), self.0.clone());
        let log = move |notice: &Notice| {
            let (is_warning, text) = (notice.is_warning, notice.message.clone());
            callbacks.serve(Request::Log { is_warning, text });
        };
        let store = traits.map(|traits| Arc::new(HostStore { store, traits }) as _);
        Host { log: Some(Arc::new(log)), store, ..Host::default() }
    }

    pub fn waker(&self, ticket: i64) -> std::task::Waker {
        Arc::new(Sleeper(self.0.clone(), ticket)).into()
    }
}

struct Sleeper(Arc<dyn Callbacks>, i64);

impl Wake for Sleeper {
    fn wake(self: Arc<Self>) {
        self.0.serve(Request::Wake { ticket: self.1 });
    }
}

struct HostStore {
    store: Arc<dyn Callbacks>,
    traits: StoreTraits,
}

fn failure(reply: Reply) -> Failure {
    match reply {
        Reply::Threw { text, ticket } => Failure::thrown(callback_failed("store", text, ticket)),
        _ => Failure::nonsense(),
    }
}

impl Store for HostStore {
    fn reserve(&self, reservation: &Reservation, _timeout: Duration) -> Result<u64, Failure> {
        let Reservation { key, floor, count, limit } = reservation.clone();
        let [floor, count, limit] = [floor, count, limit].map(|number| number as i64);
        match self.store.serve(Request::Reserve { key, floor, count, limit }) {
            Reply::Mark { mark } if mark >= 0 => Ok(mark as u64),
            reply => Err(failure(reply)),
        }
    }

    fn history(&self, _timeout: Duration) -> Result<Option<String>, Failure> {
        match self.traits.has_history.then(|| self.store.serve(Request::History)) {
            None | Some(Reply::Nothing) => Ok(None),
            Some(Reply::History { text }) => Ok(Some(text)),
            Some(reply) => Err(failure(reply)),
        }
    }

    fn address(&self) -> usize {
        self.traits.identity.map_or(ptr::from_ref(self).addr(), |hash| hash as usize)
    }
}
