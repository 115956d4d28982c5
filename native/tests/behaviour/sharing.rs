//! Generators that share the threads and the queues of one process.

use std::{
    fs,
    sync::{
        Arc, Barrier, Mutex,
        atomic::{AtomicU64, Ordering::SeqCst},
        mpsc,
    },
    thread,
    time::Duration,
};

use tickmint::{
    Code, Failure, Reservation, Segments, Snowflake, Status, Store,
    driver::{Driver, Host, Kind, Options, Value, Want},
};

use crate::support::*;

fn segments(store: Value, timeout_ms: i128, host: Host) -> Driver {
    let mut options = Options::default();
    options.set("store", store);
    options.set("timeout_ms", Value::Int(timeout_ms));
    Driver::new(Kind::Segments, options, host).unwrap()
}

/// A generator whose first request is on its way, with nobody waiting for it.
fn started(store: Arc<dyn Store>, timeout_ms: i128) -> Driver {
    let ids = segments(Value::Host, timeout_ms, Host { store: Some(store), ..Host::default() });
    ids.begin(Want::Value).unwrap().step().unwrap();
    ids
}

/// A store whose calls hang while its gate is locked.
struct Gated(Arc<Mutex<()>>, AtomicU64);

impl Store for Gated {
    fn reserve(&self, _: &Reservation, _: Duration) -> Result<u64, Failure> {
        self.1.fetch_add(1, SeqCst);
        drop(self.0.lock());
        Err(Failure::nonsense())
    }
}

#[test]
fn time_in_the_queue_is_no_failure_of_the_store() {
    // With 16 calls at once, the last of these waits for longer than its timeout.
    let store = TestStore::new();
    store.latency_ms.store(200, SeqCst);
    let all: Vec<_> = (0..240).map(|_| started(store.clone(), 2000)).collect();
    eventually(|| store.log.lock().unwrap().len() > all.len());
    for ids in &all {
        assert_eq!((ids.health().status, ids.stats().reservation_failures), (Status::Ok, 0));
    }
}

#[test]
fn stores_that_hang_tie_up_few_threads_and_starve_no_other() {
    let gate = Arc::new(Mutex::new(()));
    let _shut = gate.lock().unwrap();
    let stores = [(); 3].map(|()| Arc::new(Gated(gate.clone(), 0.into())));
    let _hung: Vec<_> = (0..300).map(|n| started(stores[n % 3].clone(), 600_000)).collect();
    eventually(|| stores.iter().all(|store| store.1.load(SeqCst) >= 16));
    let ids = Segments::builder().host_store(TestStore::new()).timeout_ms(20_000).build().unwrap();
    assert_eq!(ids.next_id().unwrap(), 1);
    assert_eq!(stores.map(|store| store.1.load(SeqCst)), [16; 3]);
}

#[test]
fn generators_that_queue_behind_a_store_that_hangs_learn_of_it_with_no_call() {
    let gate = Arc::new(Mutex::new(()));
    let _shut = gate.lock().unwrap();
    let store = Arc::new(Gated(gate.clone(), 0.into()));
    let all: Vec<_> = (0..200).map(|_| started(store.clone(), 300)).collect();
    eventually(|| all.iter().all(|ids| ids.stats().reservation_failures > 0));
    assert!(store.1.load(SeqCst) <= 64);
}

#[test]
fn a_logger_that_blocks_holds_up_no_other_generator_of_its_store() {
    let dir = tempfile::tempdir().unwrap();
    let (gate, (entered, is_logging)) = (Arc::new(Mutex::new(())), mpsc::channel());
    let (_shut, inner) = (gate.lock().unwrap(), gate.clone());
    let log = move |_: &_| {
        if thread::current().name() == Some("tickmint-refill") {
            entered.send(()).unwrap();
            drop(inner.lock());
        }
    };
    let host = Host { log: Some(Arc::new(log)), ..Host::default() };
    // It logs that it has created the file.
    let first = segments(Value::Text(path_in(&dir)), 600_000, host);
    first.begin(Want::Value).unwrap().step().unwrap();
    is_logging.recv_timeout(Duration::from_secs(20)).unwrap();
    let other = Segments::builder().store(path_in(&dir)).timeout_ms(20_000).build().unwrap();
    other.next_id().unwrap();
}

#[test]
fn a_generator_in_use_renews_with_no_call_and_is_not_kept_alive_by_that() {
    let store = TestStore::new();
    let builder = Snowflake::builder().host_store(store.clone()).reserve_ahead_ms(1500);
    let ids = builder.build().unwrap();
    ids.next_id().unwrap();
    thread::sleep(Duration::from_millis(1100));
    ids.next_id().unwrap();
    let grants = store.grants("snowflake/").len();
    eventually(|| store.grants("snowflake/").len() > grants + 3);
    drop(ids);
    eventually(|| Arc::strong_count(&store) == 1);
}

#[test]
fn generators_that_were_served_together_each_refuse_to_create_their_file_again() {
    let dir = tempfile::tempdir().unwrap();
    let build = |_| Segments::builder().store(path_in(&dir)).timeout_ms(60_000).build().unwrap();
    let all: Vec<_> = (0..20).map(build).collect();
    let start = Barrier::new(all.len());
    thread::scope(|scope| {
        all.iter().for_each(|ids| _ = scope.spawn(|| (start.wait(), ids.next_id().unwrap())));
    });
    fs::remove_file(path_in(&dir)).unwrap();
    all.iter().for_each(|ids| _ = fails(ids.next_ids(5000), Code::StoreRegressed));
    assert!(!fs::exists(path_in(&dir)).unwrap());
}
