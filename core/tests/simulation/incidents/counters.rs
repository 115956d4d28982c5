//! Segments and order numbers.

use tickmint_core::{
    Code, Generator, Kind, OrderFormat, Poll, Reply, Want,
    admin::{self, Advance, Floors, Numbers, Resume},
    keys,
};

use super::{Site, text};
use crate::{released::Released, store::Store};

const HOUR_MS: u64 = 3_600_000;
const DAY_MS: u64 = 24 * HOUR_MS;
const HOURLY: &str = "{YYMMDDHH}{serial:6}";
const UNDATED: &str = "{serial:6}";

#[test]
fn a_counter_skips_what_it_has_used_and_a_minimum() {
    for (before, lost) in [(100_000, 90_000), (1, 7000)] {
        let mut site = Site::new(Store::default());
        site.draw_anew(None, before).unwrap();
        let backup = site.store.backup();
        site.draw_anew(None, lost).unwrap();
        site.store.restore(&backup);
        site.draw_anew(None, 200_000).unwrap();
    }
}

#[test]
fn an_order_key_that_was_erased_goes_on_from_the_middle_in_any_zone() {
    for zone in ["UTC", "+14:00", "-12:00"] {
        let mut site = Site::new(Store::default());
        let (backup, options) =
            (site.store.backup(), [("format", text(HOURLY)), ("zone", text(zone))]);
        for _ in 0..2 {
            let mut orders = site.start(Kind::OrderNumbers, &options);
            site.draw(&mut orders, 300_000).unwrap();
            site.store.restore(&backup);
        }
    }
}

#[test]
fn periods_and_names_long_after_a_seam_start_low() {
    let mut site = Site::new(Store::default());
    site.store.restart();
    assert!(site.draw_anew(Some(HOURLY), 1).unwrap() >= 500_000);
    site.store.now_ms += 16 * HOUR_MS;
    assert_eq!(site.draw_anew(Some(HOURLY), 1).unwrap(), 1);
    site.store.now_ms += 31 * DAY_MS;
    assert_eq!(site.draw_anew(None, 1).unwrap(), 1);
    site.seen.clear();
    assert_eq!(site.draw_anew(Some(UNDATED), 1).unwrap(), 1);
}

#[test]
fn a_name_that_was_erased_is_not_taken_for_a_new_one() {
    let mut site = Site::new(Store::default());
    let backup = site.store.backup();
    site.draw_anew(None, 5000).unwrap();
    site.store.restore(&backup);
    admin::settle(&site.store, 1).unwrap();
    site.store.now_ms += 29 * DAY_MS;
    site.draw_anew(None, 5000).unwrap();
}

#[test]
fn one_backup_that_is_restored_again_and_again_repeats_nothing() {
    for format in [None, Some(HOURLY), Some(UNDATED)] {
        let mut site = Site::new(Store::default());
        site.draw_anew(format, 100).unwrap();
        let backup = site.store.backup();
        for _ in 0..3 {
            site.store.now_ms += 10_000;
            site.store.restore(&backup);
            site.draw_anew(format, if format.is_some() { 3000 } else { 100 }).unwrap();
        }
    }
}

#[test]
fn a_backup_of_yesterday_that_is_restored_twice_repeats_nothing() {
    let mut site = Site::new(Store::default());
    let backup = site.store.backup();
    site.store.now_ms += DAY_MS;
    for _ in 0..2 {
        site.store.restore(&backup);
        let mut ids = site.start(Kind::Segments, &[]);
        site.draw(&mut ids, 500_000).unwrap();
        site.store.now_ms += 60_000;
    }
}

#[test]
fn a_skip_that_is_lost_is_outdone_by_the_next_however_old_the_store() {
    for format in [None, Some(HOURLY), Some("{YY}{serial:6}"), Some(UNDATED)] {
        let mut site = Site::new(Store::default());
        site.store.now_ms += 100 * DAY_MS;
        // A server that saves the record of each seam, and crashes before it saves again.
        for _ in 0..20 {
            site.store.restart();
            admin::settle(&site.store, 1).unwrap();
            let backup = site.store.backup();
            site.draw_anew(format, 900).unwrap();
            site.store.now_ms += 3000;
            site.store.restore(&backup);
        }
    }
}

#[test]
fn seams_long_past_do_not_weigh_on_a_new_period() {
    let mut site = Site::new(Store::default());
    for _ in 0..1000 {
        site.store.now_ms += HOUR_MS;
        site.store.restart();
        admin::settle(&site.store, 1).unwrap();
    }
    assert!(site.draw_anew(Some(HOURLY), 1).unwrap() < 600_000);
}

#[test]
fn rivals_that_find_one_loss_record_one_seam() {
    let mut site = Site::new(Store::default());
    site.store.restart();
    let mut rivals: Vec<_> = (0..20).map(|_| site.segments()).collect();
    for turn in 0..200 {
        // Each begins one request after the one before.
        for rival in rivals.iter_mut().take(turn) {
            site.store.now_ms += 1;
            rival.take(&mut rival.config().call(Want::Warm).unwrap(), site.now()).unwrap();
            if let Poll::Send(request) = rival.poll_request(site.store.now_ms) {
                rival.answer(
                    request.ticket,
                    Ok(site.store.serve(&request.operation)),
                    site.store.now_ms,
                );
            }
        }
    }
    let firsts: Vec<_> = rivals.iter_mut().map(|rival| site.draw(rival, 1).unwrap()).collect();
    assert_eq!(firsts.iter().max().unwrap() - firsts.iter().min().unwrap(), 19_000);
}

#[test]
fn segments_go_on_from_a_floor_whose_recorder_died_before_it_raised_the_mark() {
    let mut site = Site::new(Store::default());
    let backup = site.store.backup();
    site.draw_anew(None, 100).unwrap();
    site.store.restore(&backup);
    let mut doomed = site.segments();
    doomed.take(&mut doomed.config().call(Want::Warm).unwrap(), site.now()).unwrap();
    while !site.store.backup().keys().any(|key| key.starts_with("skip/")) {
        let Poll::Send(request) = doomed.poll_request(site.store.now_ms) else { panic!("no skip") };
        doomed.answer(request.ticket, Ok(site.store.serve(&request.operation)), site.store.now_ms);
    }
    site.draw_anew(None, 100).unwrap();
}

#[test]
fn a_floor_of_serials_can_be_put_right_and_spares_the_periods_to_come() {
    let mut site = Site::new(Store::default());
    site.draw_anew(Some(HOURLY), 600_000).unwrap();
    site.store.restart();
    site.draw_anew(Some(HOURLY), 1).unwrap_err();
    for (serial, serves) in [(500_000, false), (80_000_000, false), (800_000, true)] {
        let floors = Floors { serials: vec![("default".into(), serial)], ..Floors::default() };
        floors.give(&site.store, 1).unwrap();
        assert_eq!(admin::report(&site.store).unwrap().stuck.is_empty(), serves);
        assert_eq!(site.draw_anew(Some(HOURLY), 1).ok(), serves.then_some(800_000));
    }
    site.store.now_ms += HOUR_MS;
    assert!(site.draw_anew(Some(HOURLY), 1).unwrap() < 510_000);
}

#[test]
fn fifty_restarts_leave_most_of_each_range_and_none_is_a_seam_if_vouched_for() {
    for is_vouched_for in [false, true] {
        let mut site = Site::new(Store::default());
        site.store.is_vouched_for = is_vouched_for;
        let (mut id, mut serial) = (0, 0);
        for _ in 0..50 {
            site.store.restart();
            site.store.now_ms += 5000;
            id = site.draw_anew(None, 10).unwrap();
            serial = site.draw_anew(Some(HOURLY), 10).unwrap();
        }
        let (most_id, most_serial) =
            if is_vouched_for { (60_000, 500) } else { (700_000, 600_000) };
        assert!(id < most_id && serial < most_serial, "{id}, {serial}");
    }
}

#[test]
fn a_failover_is_a_seam_though_restarts_are_vouched_for() {
    let mut site = Site::new(Store::default());
    site.store.is_vouched_for = true;
    let backup = site.store.backup();
    site.draw_anew(None, 100).unwrap();
    site.store.restore(&backup);
    site.draw_anew(None, 100).unwrap();
}

#[test]
fn a_survivor_raises_the_floor_above_a_loss_that_is_beyond_the_margin() {
    for store in [Store::default(), Store::plain()] {
        let mut site = Site::new(store);
        let (backup, mut survivor) = (site.store.backup(), site.segments());
        site.draw_anew(None, 100_000).unwrap();
        site.draw(&mut survivor, 1).unwrap();
        site.store.restore(&backup);
        site.draw(&mut survivor, 2000).unwrap();
        site.draw_anew(None, 100_000).unwrap();
        assert_eq!(survivor.stats().seams, 1);
    }
}

#[test]
fn a_survivor_tells_all_others_of_a_loss_that_the_store_cannot_show() {
    let mut site = Site::new(Store::plain());
    let (backup, mut survivor) = (site.store.backup(), site.segments());
    site.draw(&mut survivor, 1).unwrap();
    site.draw_anew(Some(HOURLY), 100).unwrap();
    site.store.restore(&backup);
    site.draw(&mut survivor, 5000).unwrap();
    site.draw_anew(Some(HOURLY), 100).unwrap();
}

#[test]
fn a_wiped_store_goes_on_with_dates_and_asks_for_the_other_floors() {
    let mut site = Site::new(Store::default());
    site.store.restart();
    let mut running = [site.segments(), site.orders(UNDATED)];
    site.draw(&mut running[0], 1).unwrap();
    site.draw(&mut running[1], 1).unwrap();
    for (format, count) in [(None, 400_000), (Some(HOURLY), 80_000), (Some(UNDATED), 80_000)] {
        site.draw_anew(format, count).unwrap();
    }
    site.store.wipe();
    site.draw_anew(Some(HOURLY), 80_000).unwrap();
    for format in [None, Some(UNDATED)] {
        assert_eq!(site.draw_anew(format, 200_000).unwrap_err().code(), Code::StoreRegressed);
    }
    for generator in &mut running {
        assert_eq!(site.draw(generator, 5000).unwrap_err().code(), Code::StoreRegressed);
    }
    assert_eq!(admin::report(&site.store).unwrap().stuck, ["order/default/6/", "segment/default"]);

    let segments = vec![("default".into(), Resume::Floor(1_000_000))];
    let floors = Floors { segments, serials: vec![("default".into(), 700_000)], keys: vec![] };
    floors.give(&site.store, 1).unwrap();
    assert_eq!(site.draw(&mut running[0], 1).unwrap(), 1_000_000);
    assert_eq!(site.draw(&mut running[1], 1).unwrap(), 700_000);
    assert!(admin::report(&site.store).unwrap().stuck.is_empty());
}

#[test]
fn a_low_floor_for_an_undated_format_does_not_lower_the_dated_ones_of_its_name() {
    let mut site = Site::new(Store::default());
    site.draw_anew(Some(HOURLY), 100).unwrap();
    site.store.wipe();
    Floors { serials: vec![("default".into(), 1)], ..Floors::default() }
        .give(&site.store, 1)
        .unwrap();
    site.draw_anew(Some(HOURLY), 100).unwrap();
}

#[test]
fn a_range_with_no_room_for_the_margin_takes_its_floor_from_the_numbers_in_use() {
    let mut site = Site::new(Store::default());
    let mut orders = site.orders(HOURLY);
    site.draw(&mut orders, 600_000).unwrap();
    site.store.restart();
    assert!(site.draw(&mut orders, 100).unwrap_err().message().contains("no room"));
    let format = OrderFormat::new(HOURLY).unwrap();
    let mut numbers = Numbers::new(&site.store, "default", &format, None).unwrap();
    numbers.add(&site.seen.iter().max().unwrap().to_string()).unwrap();
    Floors { keys: numbers.floors(), ..Floors::default() }.give(&site.store, 1).unwrap();
    assert_eq!(site.draw(&mut orders, 100).unwrap(), 635_001);
}

#[test]
fn a_seam_made_by_hand_voids_what_was_granted_since_the_loss() {
    let mut site = Site::new(Store::plain());
    let backup = site.store.backup();
    site.draw_anew(Some(HOURLY), 100).unwrap();
    site.draw_anew(None, 100).unwrap();
    site.store.restore(&backup);
    let mut stocked = site.segments();
    site.warm(&mut stocked);
    let advance = Advance { lost_until_ms: None, ahead_ms: 0, floors: Floors::default() };
    advance.apply(&site.store, 1).unwrap();
    site.draw_anew(Some(HOURLY), 100).unwrap();
    // A generator that is in use looks once a minute, though it needs no grant.
    site.store.now_ms += 61_000;
    site.warm(&mut stocked);
    site.draw(&mut stocked, 100).unwrap();
}

#[test]
fn a_generator_stops_on_a_store_that_has_taken_the_place_of_its_own() {
    let mut site = Site::new(Store::plain());
    let mut running = [site.orders(HOURLY), site.segments()];
    site.draw(&mut running[0], 1).unwrap();
    site.draw(&mut running[1], 1).unwrap();
    site.draw_anew(None, 50_000).unwrap();
    site.store.wipe();
    admin::settle(&site.store, 77).unwrap();
    let drawn = site.draw(&mut running[1], 2000);
    assert_eq!(drawn.unwrap_err().code(), Code::StoreRegressed);
    assert!(running[1].is_finished());
}

#[test]
fn a_pruned_period_is_never_issued_in_again() {
    let mut site = Site::new(Store::default());
    let mut running = site.orders(HOURLY);
    site.draw(&mut running, 100).unwrap();
    site.store.now_ms += 3 * DAY_MS;
    site.offset_ms = -3 * DAY_MS as i64;
    let (format, now_ms) = (OrderFormat::new(HOURLY).unwrap(), site.store.unix_ms() as i64);
    let mut fresh = site.orders(HOURLY);
    site.warm(&mut fresh);
    assert_eq!(admin::prune(&site.store, "default", &format, None, 2, now_ms).unwrap(), 1);
    for generator in [&mut fresh, &mut running] {
        assert_eq!(site.draw(generator, 100).unwrap_err().code(), Code::TimeOutOfRange);
    }
    assert_eq!(site.store.mark(keys::SEAM), 0);
}

#[test]
fn released_clients_are_stopped_by_a_loss_that_a_new_client_has_seen() {
    let mut site = Site::new(Store::default());
    let (backup, mut survivor) = (site.store.backup(), site.orders(HOURLY));
    site.draw(&mut survivor, 100).unwrap();
    let draw = |site: &mut Site| {
        let block = Released::default().draw(&site.store, "legacy")?;
        site.note(block.clone().map(|id| id as i64));
        Some(block.start)
    };
    assert_eq!(draw(&mut site), Some(1));
    site.store.restore(&backup);
    site.draw(&mut survivor, 100).unwrap();
    assert_eq!(draw(&mut site), None);

    let floors =
        Floors { segments: vec![("legacy".into(), Resume::Floor(500))], ..Floors::default() };
    Advance { lost_until_ms: None, ahead_ms: 0, floors }.apply(&site.store, 1).unwrap();
    assert_eq!(draw(&mut site), Some(500));
}

#[test]
fn a_loss_that_a_released_client_has_seen_is_a_seam() {
    let mut site = Site::new(Store::plain());
    let (backup, mut released) = (site.store.backup(), Released::default());
    released.draw(&site.store, "legacy").unwrap();
    site.draw_anew(None, 100).unwrap();
    site.store.restore(&backup);
    assert_eq!(released.draw(&site.store, "legacy"), None);
    site.draw_anew(None, 100).unwrap();
}

#[test]
fn copies_of_a_snapshot_drop_their_stock() {
    let mut site = Site::new(Store::default());
    // Two generators with one seed, given the same answers, are copies of each other.
    let first = site.segments();
    let mut copies =
        [Generator::new(first.config().clone(), 7), Generator::new(first.config().clone(), 7)];
    for copy in &mut copies {
        copy.check_resumed(site.now(), || unreachable!());
        copy.take(&mut copy.config().call(Want::Warm).unwrap(), site.now()).unwrap();
    }
    while let [Poll::Send(request), _] = copies.each_mut().map(|copy| copy.poll_request(0)) {
        let reply: Reply = site.store.serve(&request.operation);
        copies.iter_mut().for_each(|copy| copy.answer(request.ticket, Ok(reply.clone()), 0));
    }
    site.offset_ms = 1001;
    for (seed, copy) in (1..).zip(&mut copies) {
        assert_eq!(copy.stats().stock, 1000);
        copy.check_resumed(site.now(), || seed);
        site.draw(copy, 10).unwrap();
    }
}
