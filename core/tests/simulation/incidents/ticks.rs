//! Snowflake IDs and stamps.

use tickmint_core::{Code, Generator, Kind, Poll, Step, Value, Want, admin};

use super::{Site, text};
use crate::store::Store;

/// Draws from every tick for `ms`, so that any tick which two generators share shows as a repeat.
/// Nothing that `cut_off` sends reaches the store.
fn draw_ticks(
    site: &mut Site,
    generator: &mut Generator,
    mut cut_off: Option<&mut Generator>,
    ms: u64,
) {
    for _ in 0..ms / 50 {
        for generator in [&mut *generator].into_iter().chain(cut_off.as_deref_mut()) {
            let mut call = generator.config().call(Want::Value).unwrap();
            if let Ok(Step::Done) = generator.take(&mut call, site.now()) {
                site.note([call.value()]);
            }
        }
        site.refill(generator);
        site.store.now_ms += 50;
    }
}

/// Two IDs a tick, and worker numbers from `start` to `end`.
fn numbers(start: i128, end: i128) -> Vec<(&'static str, Value)> {
    vec![
        ("layout", text("time:41 worker:4 sequence:1 tick_ms=100")),
        ("worker", Value::Range(start, end)),
    ]
}

#[test]
fn a_reach_above_the_default_is_fenced_by_its_record_or_by_its_like() {
    let pinned = numbers(1, 2);
    let far = [&pinned[..], &[("reserve_ahead_ms", Value::Int(200_000))]].concat();
    for is_record_lost in [false, true] {
        let mut site = Site::new(Store::default());
        let (mut backup, mut survivor) = (site.store.backup(), site.start(Kind::Snowflake, &far));
        site.draw(&mut survivor, 1).unwrap();
        if !is_record_lost {
            backup = site.store.backup();
        }
        draw_ticks(&mut site, &mut survivor, None, 400_000);
        site.store.restore(&backup);
        let mut rival = site.start(Kind::Snowflake, if is_record_lost { &far } else { &pinned });
        draw_ticks(&mut site, &mut rival, Some(&mut survivor), 210_000);
        assert!(rival.stats().issued > 0);
    }
}

#[test]
fn a_quick_number_serves_within_seconds_of_a_seam_and_is_left_again() {
    let options = [&numbers(8, 10)[..], &[("reserve_ahead_ms", Value::Int(60_000))]].concat();
    let mut site = Site::new(Store::default());
    site.store.restart();
    admin::settle(&site.store, 1).unwrap();
    let (backup, mut survivor) = (site.store.backup(), site.start(Kind::Snowflake, &options));
    draw_ticks(&mut site, &mut survivor, None, 30_000);
    site.store.restore(&backup);
    let mut rival = site.start(Kind::Snowflake, &options);
    let workers = |site: &Site, ids: &mut Generator| {
        ids.health(&Ok(site.now().wall_ms), site.store.now_ms).workers
    };
    draw_ticks(&mut site, &mut rival, Some(&mut survivor), 3200);
    assert_eq!(workers(&site, &mut rival), [8]);
    let issued = rival.stats().issued;
    draw_ticks(&mut site, &mut rival, None, 65_000);
    assert_eq!((workers(&site, &mut rival), rival.stats().issued - issued), (vec![9], 1300));
}

#[test]
fn a_clock_that_is_fast_by_less_than_the_skew_is_fenced() {
    let mut site = Site::new(Store::default());
    site.store.restart();
    admin::settle(&site.store, 1).unwrap();
    let (backup, mut fast) = (site.store.backup(), site.start(Kind::Snowflake, &numbers(8, 10)));
    site.offset_ms = 1900;
    draw_ticks(&mut site, &mut fast, None, 10_000);
    site.store.restore(&backup);
    site.offset_ms = 0;
    let mut rival = site.start(Kind::Snowflake, &numbers(8, 10));
    draw_ticks(&mut site, &mut rival, None, 5000);
}

#[test]
fn a_number_is_not_renewed_into_ticks_that_a_lost_claim_has() {
    let options = [&numbers(1, 2)[..], &[("timeout_ms", Value::Int(100))]].concat();
    let mut site = Site::new(Store::default());
    let (mut holder, mut fast) =
        (site.start(Kind::Snowflake, &options), site.start(Kind::Snowflake, &options));
    site.draw(&mut holder, 1).unwrap();
    let backup = site.store.backup();
    site.offset_ms = 1900;
    site.draw(&mut fast, 2).unwrap();
    site.offset_ms = 0;
    site.store.restore(&backup);
    // Its renewal hangs, so it learns of the seam before it has asked the new server for ticks.
    site.store.now_ms += 600;
    holder.take(&mut holder.config().call(Want::Value).unwrap(), site.now()).unwrap();
    assert!(matches!(holder.poll_request(site.store.now_ms), Poll::Send(_)));
    draw_ticks(&mut site, &mut holder, None, 3000);
    assert_eq!(holder.stats().seams, 1);
}

#[test]
fn a_clock_with_a_given_node_goes_on_above_its_lost_stamps() {
    for lead_ms in [1000, 30_000] {
        let mut site = Site::new(Store::default());
        let mut backup = site.store.backup();
        for (life, offset_ms) in [lead_ms, 0].into_iter().enumerate() {
            let mut hlc =
                site.start(Kind::Hlc, &[("node", text("a")), ("reserve_ahead_ms", Value::Int(0))]);
            site.offset_ms = offset_ms;
            site.draw(&mut hlc, 1).unwrap();
            if life == 0 {
                backup = site.store.backup();
            }
            (0..40_000).for_each(|_| _ = site.draw(&mut hlc, 1).unwrap());
            site.store.restore(&backup);
        }
    }
}

#[test]
fn a_copy_of_a_node_keeps_out_of_a_long_grant_whose_record_was_lost() {
    let mut site = Site::new(Store::default());
    let (backup, node) = (site.store.backup(), [("node", text("a"))]);
    let mut survivor = site.start(Kind::Hlc, &node);
    for _ in 0..2 {
        site.draw(&mut survivor, 1).unwrap();
        site.store.now_ms += 1000;
    }
    site.store.restore(&backup);
    let mut copy = site.start(Kind::Hlc, &node);
    // The survivor is cut off, and goes on from its grant.
    for _ in 0..300 {
        site.store.now_ms += 100;
        site.draw(&mut copy, 1).unwrap();
        let mut call = survivor.config().call(Want::Value).unwrap();
        assert_eq!(survivor.take(&mut call, site.now()).unwrap(), Step::Done);
        site.note([call.value()]);
    }
}

#[test]
fn a_claim_that_reveals_a_seam_is_not_used() {
    let mut site = Site::new(Store::default());
    let mut survivor = site.start(Kind::Snowflake, &numbers(8, 9));
    site.draw(&mut survivor, 1).unwrap();
    site.store.now_ms += 5000;
    let (backup, mut lost) = (site.store.backup(), site.start(Kind::Snowflake, &numbers(8, 9)));
    site.draw(&mut lost, 2).unwrap();
    site.store.restore(&backup);
    assert_eq!(site.draw(&mut survivor, 2).unwrap_err().code(), Code::WorkersExhausted);
    assert_eq!(survivor.stats().seams, 1);
}
