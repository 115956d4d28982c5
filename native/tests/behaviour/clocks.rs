use std::thread;

use tickmint::{Code, Hlc, Snowflake, Stamp, Status};

use crate::support::*;

#[test]
fn ids_of_a_quiet_generator_spread_evenly_over_shards() {
    for per_tick in [1, 2] {
        let clock = Clock::at(T);
        let ids = Snowflake::builder().store("memory:").clock(clock.reader()).build().unwrap();
        let mut shards = [0; 1024];
        for _ in 0..200 * 1024 / per_tick {
            clock.advance(1);
            ids.next_ids(per_tick).unwrap().iter().for_each(|id| shards[*id as usize % 1024] += 1);
        }
        // Five standard deviations either side of 200.
        assert!(shards.iter().all(|count| (130..270).contains(count)), "{shards:?}");
    }
}

#[test]
fn a_step_back_within_wait_ms_is_slept_out() {
    let clock = Clock::at(T);
    let builder = Snowflake::builder().store("memory:").clock(clock.reader());
    let ids = builder.hold_ms(0).wait_ms(100).build().unwrap();
    let first = ids.next_id().unwrap();
    clock.advance(-60);
    thread::scope(|scope| {
        let waiting = scope.spawn(|| ids.next_id());
        eventually(|| ids.stats().waits == 1);
        clock.advance(60);
        assert_eq!(waiting.join().unwrap().unwrap(), first + 1);
    });
    assert_eq!(ids.stats().clock_steps_back, 1);
}

#[test]
fn an_epoch_after_the_clock_names_both_times() {
    let ids = Snowflake::builder().store("memory:").clock(|| 86_400_000).build().unwrap();
    let error = fails(ids.next_id(), Code::TimeOutOfRange);
    assert!(error.message().contains("1970-01-02T") && error.message().contains("2020-01-01T"));
}

#[test]
fn a_batch_too_large_for_the_timeout_is_exhausted() {
    let layout = "time:41 sequence:2".parse().unwrap();
    let ids =
        Snowflake::builder().store("memory:").layout(&layout).timeout_ms(100).build().unwrap();
    assert!(fails(ids.next_ids(1_000_000), Code::Exhausted).retryable());
}

#[test]
fn restart_loops_keep_stamps_rising_and_near_the_clock() {
    let (store, clock) = (TestStore::new(), Clock::at(T));
    let mut last = 0;
    for _ in 0..500 {
        let hlc = Hlc::builder().host_store(store.clone()).clock(clock.reader()).build().unwrap();
        let stamp = hlc.now().unwrap();
        assert!(stamp > last);
        last = hlc.update(stamp).unwrap();
    }
    assert_eq!(Stamp::new(last.into()).unwrap().unix_ms(), T + 1000);
}

#[test]
fn stamp_texts_sort_as_stamps_do_and_parse_back() {
    let clock = Clock::at(T);
    let hlc = Hlc::builder().clock(clock.reader()).node("eu-1").build().unwrap();
    let text = |index: i64| {
        clock.advance(if index % 20 == 0 { index * index * 997 } else { 0 });
        hlc.now_text().unwrap()
    };
    let texts: Vec<_> = (0..2000).map(text).collect();
    let stamps: Vec<_> = texts.iter().map(|text| Stamp::parse(text).unwrap()).collect();
    assert!(texts.is_sorted_by(|a, b| a < b) && stamps.is_sorted_by(|a, b| a < b));
    assert!(stamps.iter().zip(&texts).all(|(stamp, text)| stamp.to_string() == *text));
    assert_eq!(stamps[1], Stamp { value: (T as u64) << 16 | 1, node: Some("eu-1") });
}

#[test]
fn an_above_that_is_out_of_reach_shows_in_health() {
    let ids = Snowflake::builder().store("memory:").above(1_i64 << 62).build().unwrap();
    assert_eq!(ids.health().status, Status::Down);
    fails(ids.warm(), Code::TimeOutOfRange);
}

#[test]
fn copies_of_a_clock_with_no_store_take_other_nodes() {
    for builder in [Hlc::builder(), Hlc::builder().node("n".repeat(64))] {
        let hlc = builder.build().unwrap();
        let node = |_| {
            let text = hlc.now_text().unwrap();
            hlc.drop_reserved();
            Stamp::parse(&text).unwrap().node.unwrap().to_owned()
        };
        assert_distinct((0..10).map(node).collect());
    }
}
