//! A run of failures: when to try again, and whether the store is known to be down.

use super::request::Failure;

const FIRST_RETRY_MS: u64 = 20;
const MAX_RETRY_MS: u64 = 1000;
/// A store that fails sooner than this is refusing, so one more try costs a caller next to nothing.
const QUICK_MS: u64 = 50;
/// How long a call waits for that try, which takes longer if the store is back.
const GRACE_MS: u64 = 250;

/// What has gone wrong since a reservation last succeeded.
pub(crate) struct Outage {
    /// The latest failure.
    pub failure: Failure,
    /// Whether a request has hung. The store may still be at work on it, so retries keep to one
    /// key, where they queue and give up instead of piling up.
    pub has_hung: bool,
    pub retry_at_ms: u64,
    backoff_ms: u64,
    /// From when until when the store is known to have been failing, with no break.
    known_ms: (u64, u64),
    was_quick: bool,
}

/// A request that failed.
#[derive(Clone, Copy)]
pub(crate) struct Attempt {
    pub sent_ms: u64,
    pub timeout_ms: u64,
    /// False if the process may have been frozen meanwhile, which says nothing of the store.
    pub is_telling: bool,
}

impl Outage {
    /// The outage after one more failure.
    pub fn after(
        before: Option<Self>,
        failure: Failure,
        Attempt { sent_ms, timeout_ms, is_telling }: Attempt,
        mono_ms: u64,
        random: &mut fastrand::Rng,
    ) -> Self {
        let backoff_ms = before.as_ref().map_or(FIRST_RETRY_MS, |before| before.backoff_ms);
        let unbroken = before.as_ref().filter(|before| sent_ms <= before.known_ms.1);
        let since_ms = unbroken.map_or(sent_ms, |before| before.known_ms.0);
        // The next retry has failed in its turn by the end of this, if retries go on.
        let until_ms = mono_ms + MAX_RETRY_MS + GRACE_MS + 2 * timeout_ms;
        Self {
            failure,
            has_hung: mono_ms > sent_ms + timeout_ms * 3 / 4
                || before.is_some_and(|before| before.has_hung),
            retry_at_ms: mono_ms + random.u64(backoff_ms / 2..=backoff_ms),
            backoff_ms: (backoff_ms * 2).min(MAX_RETRY_MS),
            known_ms: if is_telling { (since_ms, until_ms) } else { (mono_ms, 0) },
            was_quick: mono_ms < sent_ms + QUICK_MS,
        }
    }

    /// Lets calls wait again, since there is reason to think that the store may be back.
    pub fn doubt(&mut self) {
        self.known_ms.1 = 0;
    }

    /// If the store had been failing for a whole `timeout_ms` when a call began, it is *known to be
    /// down*. This then gives the time until which that call may wait for one more try.
    pub fn gives_up_at_ms(&self, started_ms: u64, timeout_ms: u64) -> Option<u64> {
        let is_down = (self.known_ms.0 + timeout_ms..self.known_ms.1).contains(&started_ms);
        is_down.then_some(started_ms + if self.was_quick { GRACE_MS } else { 0 })
    }
}
