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

#[test]
fn short_bursts_in_a_long_tick_skip_few_ids() {
    let layout = "time:20 worker:4 sequence:20 tick_ms=86400000".parse().unwrap();
    let ids = Snowflake::builder().store("memory:").layout(&layout).build().unwrap();
    let mut drawn = Vec::new();
    for burst in 9..200 {
        drawn.extend((0..burst).map(|_| ids.next_id().unwrap()));
        assert_eq!(ids.stats().issued, drawn.len() as u64);
    }
    let gaps = drawn.windows(2).map(|pair| pair[1] - pair[0] - 1);
    // A new day is no gap.
    assert!(gaps.filter(|&gap| gap < 1 << 20).sum::<i64>() < drawn.len() as i64 / 8);
}

#[test]
fn a_burst_on_a_host_clock_follows_each_reading() {
    use std::sync::atomic::{AtomicI64, Ordering::SeqCst};

    static NOW_MS: AtomicI64 = AtomicI64::new(1_697_378_400_000);
    let ids = Snowflake::builder().store("memory:").clock(|| NOW_MS.load(SeqCst)).build().unwrap();
    for _ in 0..20 {
        let now_ms = NOW_MS.fetch_add(1, SeqCst) + 1;
        let drawn: Vec<_> = (0..50).flat_map(|_| ids.next_ids(3).unwrap()).collect();
        assert!(drawn.windows(2).all(|pair| pair[1] == pair[0] + 1));
        assert_eq!(ids.layout().decode(drawn[0]).unwrap().unix_ms, now_ms);
    }
    NOW_MS.fetch_sub(5000, SeqCst);
    assert_eq!(ids.next_id().unwrap_err().code(), tickmint::Code::ClockMovedBack);
}
