use std::{
    sync::atomic::{AtomicI64, Ordering::SeqCst},
    thread,
    time::{SystemTime, UNIX_EPOCH},
};

use tickmint::{Code, Hlc, OrderNumbers, Segments, Snowflake};

use crate::support::*;

/// Draws from 8 threads, and checks that each value exceeds all that were returned before its call.
fn draw_in_order(next: impl Fn() -> i64 + Sync) -> Vec<i64> {
    let highest = AtomicI64::new(0);
    let draw = || {
        let before = highest.load(SeqCst);
        let value = next();
        assert!(value > before);
        highest.fetch_max(value, SeqCst);
        value
    };
    let values: Vec<i64> = thread::scope(|scope| {
        let threads: Vec<_> = (0..8)
            .map(|_| scope.spawn(|| (0..25_000).map(|_| draw()).collect::<Vec<_>>()))
            .collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert_distinct(values.clone());
    values
}

#[test]
fn snowflake_ids_rise_across_threads() {
    let dir = tempfile::tempdir().unwrap();
    let builder = Snowflake::builder;
    for builder in [builder().store(path_in(&dir)).lanes(4), builder().worker(900).exclusive(true)]
    {
        let ids = builder.build().unwrap();
        let count = draw_in_order(|| ids.next_id().unwrap()).len();
        assert_eq!(ids.stats().issued, count as u64);
    }
}

#[test]
fn segment_ids_rise_across_threads_with_no_gaps() {
    let ids = Segments::builder().host_store(TestStore::new()).build().unwrap();
    let values = draw_in_order(|| ids.next_id().unwrap());
    assert_eq!(values.iter().max(), Some(&(values.len() as i64)));
}

#[test]
fn stamps_rise_across_threads() {
    let hlc = Hlc::builder().host_store(TestStore::new()).build().unwrap();
    draw_in_order(|| hlc.update(hlc.now().unwrap() + 2).unwrap());
}

#[test]
fn a_host_clock_read_by_racing_threads_is_no_rollback() {
    let time = AtomicI64::new(T);
    let clock = move || time.fetch_add(1, SeqCst);
    let ids = Snowflake::builder().store("memory:").clock(clock).hold_ms(0).build().unwrap();
    draw_in_order(|| ids.next_id().unwrap());
}

#[test]
fn order_numbers_from_several_generators_and_threads_differ() {
    let store = TestStore::new();
    let generators =
        [(); 2].map(|()| OrderNumbers::builder().host_store(store.clone()).build().unwrap());
    let numbers: Vec<String> = thread::scope(|scope| {
        let draw = |index: usize| {
            let orders = &generators[index % 2];
            scope.spawn(move || {
                (0..2000)
                    .map(|n| orders.next_number(&[("business", n % 3), ("region", 0)]).unwrap())
                    .collect::<Vec<_>>()
            })
        };
        let threads: Vec<_> = (0..6).map(draw).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    assert!(numbers.iter().all(|number| generators[0].format().is_valid(number)));
    assert_distinct(numbers);
}

#[test]
fn two_live_generators_with_one_exclusive_number_never_repeat() {
    let pair = [(); 2].map(|()| Snowflake::builder().worker(901).exclusive(true).build().unwrap());
    assert_distinct((0..100_000).map(|index| pair[index / 37 % 2].next_id().unwrap()).collect());
}

#[test]
fn outside_a_burst_an_id_has_the_exact_time() {
    let now_ms = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64;
    let ids = Snowflake::builder().store("memory:").build().unwrap();
    for _ in 0..200 {
        let (before, id, after) = (now_ms(), ids.next_id().unwrap(), now_ms());
        assert!((before..=after).contains(&ids.layout().decode(id).unwrap().unix_ms));
        thread::sleep(std::time::Duration::from_micros(300));
    }
}

#[test]
fn closing_ends_the_fast_path_and_wakes_waiting_callers() {
    let store = TestStore::new();
    let ids = Segments::builder().host_store(store.clone()).timeout_ms(600_000).build().unwrap();
    ids.next_id().unwrap();
    store.down.store(true, SeqCst);
    thread::scope(|scope| {
        let waiting = scope.spawn(|| ids.next_ids(5000));
        eventually(|| ids.stats().waits == 2);
        ids.close();
        fails(waiting.join().unwrap(), Code::Closed);
    });
    let ids = Segments::builder().store("memory:").build().unwrap();
    ids.next_id().unwrap();
    ids.close();
    fails(ids.next_id(), Code::Closed);
}

#[test]
fn async_twins_wait_for_a_slow_store() {
    fn run<T>(future: impl Future<Output = T> + Send) -> T {
        pollster::block_on(future)
    }
    let store = TestStore::new();
    store.latency_ms.store(20, SeqCst);
    let ids = Segments::builder().host_store(store).build().unwrap();
    assert_eq!(run(ids.next_id_async()).unwrap(), 1);
    assert_eq!(run(ids.next_ids_async(3000)).unwrap(), (2..3002).collect::<Vec<_>>());
}
