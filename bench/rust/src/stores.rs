//! The rate and the tail latency of single calls on one store, from a cold stock.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use tickmint::{Segments, Snowflake};

const LENGTH: Duration = Duration::from_secs(3);
const TIMED_CALLS: usize = 5_000_000;

/// Millions of IDs a second, and the 99.99th percentile in microseconds.
fn measure(next: impl Fn() -> i64) -> String {
    let (start, mut count) = (Instant::now(), 0);
    while start.elapsed() < LENGTH {
        (0..10_000).for_each(|_| _ = black_box(next()));
        count += 10_000;
    }
    let rate = count as f64 / start.elapsed().as_secs_f64() / 1e6;
    format!("{rate:.0}\t{:.2}", tail_us(next))
}

pub fn tail_us(next: impl Fn() -> i64) -> f64 {
    let time = |_| {
        let start = Instant::now();
        black_box(next());
        start.elapsed()
    };
    let mut times: Vec<_> = (0..TIMED_CALLS).map(time).collect();
    let tail = times.select_nth_unstable(TIMED_CALLS - TIMED_CALLS / 10_000).1;
    tail.as_secs_f64() * 1e6
}

pub fn run(store: &str) {
    let segments = Segments::builder().store(store).build().unwrap();
    let snowflake = Snowflake::builder().store(store).lanes(16).build().unwrap();
    segments.warm().unwrap();
    let segments = measure(|| segments.next_id().unwrap());
    snowflake.warm().unwrap();
    println!("{segments}\t{}", measure(|| snowflake.next_id().unwrap()));
}
