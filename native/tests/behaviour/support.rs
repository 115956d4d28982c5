use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicI64, AtomicU64, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use tickmint::{Code, Error, Failure, MemoryStore, Reservation, Result, Store};

/// 2023-10-15T14:00:00Z.
pub const T: i64 = 1_697_378_400_000;

#[derive(Clone)]
pub struct Clock(Arc<AtomicI64>);

impl Clock {
    pub fn at(unix_ms: i64) -> Self {
        Self(Arc::new(unix_ms.into()))
    }

    pub fn advance(&self, ms: i64) {
        self.0.fetch_add(ms, SeqCst);
    }

    pub fn reader(&self) -> impl Fn() -> i64 + Send + Sync + use<> {
        let time = self.0.clone();
        move || time.load(SeqCst)
    }
}

/// A store that can be watched, slowed, switched off and wiped.
#[derive(Default)]
pub struct TestStore {
    pub marks: Mutex<MemoryStore>,
    pub log: Mutex<Vec<(Reservation, u64)>>,
    pub down: AtomicBool,
    pub latency_ms: AtomicU64,
}

impl TestStore {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    /// What was granted on the keys that start with `prefix`.
    pub fn grants(&self, prefix: &str) -> Vec<std::ops::Range<u64>> {
        let log = self.log.lock().unwrap();
        let log = log.iter().filter(|(reservation, _)| reservation.key.starts_with(prefix));
        log.filter_map(|(reservation, old)| reservation.grant(*old)).collect()
    }
}

impl Store for TestStore {
    fn reserve(&self, reservation: &Reservation, timeout: Duration) -> Result<u64, Failure> {
        if self.down.load(SeqCst) {
            return Err(Failure::Passing(Error::new(Code::StoreUnavailable, "switched off")));
        }
        thread::sleep(Duration::from_millis(self.latency_ms.load(SeqCst)));
        let marks = self.marks.lock().unwrap();
        let old = marks.reserve(reservation, timeout)?;
        self.log.lock().unwrap().push((reservation.clone(), old));
        Ok(old)
    }
}

#[track_caller]
pub fn fails<T: std::fmt::Debug>(result: Result<T>, code: Code) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    error
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(20);
    while !condition() {
        assert!(Instant::now() < deadline, "the condition never held");
        thread::sleep(Duration::from_millis(1));
    }
}

#[track_caller]
pub fn assert_distinct<T: Ord + std::fmt::Debug>(mut values: Vec<T>) {
    values.sort_unstable();
    assert_eq!(values.windows(2).find(|pair| pair[0] == pair[1]), None);
}

pub fn path_in(dir: &tempfile::TempDir) -> String {
    dir.path().join("ids.db").to_str().unwrap().into()
}
