//! Tail latency, idleness and memory.

use std::{
    hint::black_box,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use tickmint::{Failure, MemoryStore, Reservation, Segments, Snowflake, Store};

use crate::stores::tail_us;

/// A store 20 ms away, which counts its calls.
#[derive(Default)]
struct Distant(MemoryStore, AtomicU64);

impl Store for Distant {
    fn reserve(&self, reservation: &Reservation, timeout: Duration) -> Result<u64, Failure> {
        self.1.fetch_add(1, Relaxed);
        thread::sleep(Duration::from_millis(20));
        self.0.reserve(reservation, timeout)
    }
}

/// A figure from `/proc/self/status`.
fn status(name: &str) -> i64 {
    let text = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = text.lines().find_map(|line| line.strip_prefix(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

pub fn run(file: &str) {
    let store = Arc::new(Distant::default());
    let snowflake = Snowflake::builder().host_store(store.clone()).lanes(16).build().unwrap();
    let segments = Segments::builder().host_store(store.clone()).build().unwrap();
    snowflake.warm().unwrap();
    println!(
        "limit\tp99.99 of a Snowflake ID, store 20 ms away\t{:.2} µs",
        tail_us(|| snowflake.next_id().unwrap())
    );
    segments.warm().unwrap();
    println!(
        "limit\tp99.99 of a segment ID, likewise\t{:.2} µs",
        tail_us(|| segments.next_id().unwrap())
    );

    // Those two are in use, and would go on renewing.
    drop((snowflake, segments));
    let once = Snowflake::builder().host_store(store.clone()).build().unwrap();
    once.next_id().unwrap();
    thread::sleep(Duration::from_secs(12));
    let calls = store.1.load(Relaxed);
    thread::sleep(Duration::from_secs(2));
    let (threads, calls) = (status("Threads") - 1, store.1.load(Relaxed) - calls);
    println!(
        "limit\tA generator that was called once, 12 s later\t{threads} threads, {calls} store calls"
    );

    let ids = Snowflake::builder().store(file).lanes(64).build().unwrap();
    let draw = |count: u64| (0..count).for_each(|_| _ = black_box(ids.next_id().unwrap()));
    // The first billion starts the refill threads, whose stacks would count.
    draw(1_000_000_000);
    let (before_kb, start) = (status("RssAnon"), Instant::now());
    draw(1_000_000_000);
    let (grown_kb, seconds) = (status("RssAnon") - before_kb, start.elapsed().as_secs_f64());
    println!(
        "limit\tGrowth of the process over a second billion IDs\t{grown_kb} KB, in {seconds:.0} s"
    );
}
