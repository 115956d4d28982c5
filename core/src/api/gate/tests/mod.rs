mod world;

use alloc::{collections::BTreeSet, format, string::String, vec, vec::Vec};

use world::{Client, Service, Store, only};

use super::{Limits, Outcome, Query, key::Key};
use crate::{
    Code, Kind, Layout, MAX_MARK, OrderFormat, Reservation, Value,
    admin::{self, Advance, Floors, Marks},
    keys,
};

const HOUR_MS: i64 = 3_600_000;

fn segments(name: &str) -> Client {
    Client::new(Kind::Segments, name, &[], 1)
}

fn grant(key: &str, floor: u64, count: u64) -> Reservation {
    Reservation { key: key.into(), floor, count, limit: MAX_MARK }
}

fn use_every_kind(service: &Service<'_>, name: &str) {
    for kind in Kind::ALL {
        Client::new(kind, name, &[], 1).draw(service, 3).unwrap();
    }
}

#[test]
fn nothing_that_a_generator_asks_for_its_own_name_is_refused() {
    let store = Store::default();
    let service = Service::new(&store, only("a"));
    let mut clients = Kind::ALL.map(|kind| Client::new(kind, "a", &[], 1));
    for round in 0..200 {
        clients.iter_mut().for_each(|client| _ = client.draw(&service, 50).unwrap());
        store.pass(900);
        if round == 100 {
            store.restore(&store.backup());
        }
    }
    assert_eq!(service.refusals.get(), 0);
    assert!(service.gate.seam().unix_ms > 0);
    // The service has noted the activity on their behalf.
    let noted_ms = store.mark(keys::ACTIVITY) + service.gate.seam().doubt.ms();
    assert!(noted_ms > store.unix_ms() - 130_000);
}

#[test]
fn losses_repeat_nothing_whichever_instance_is_asked_and_whatever_the_clocks_read() {
    for seed in 0..40 {
        let (mut random, store) = (fastrand::Rng::with_seed(seed), Store::default());
        let mut services = [(); 2].map(|()| Service::new(&store, only("a")));
        let make = |index: usize, random: &mut fastrand::Rng| {
            // A batch fills a tick of this layout, so two holders of a tick would be sure to meet.
            let (kind, given) = match index % 3 {
                0 => (Kind::Snowflake, vec![("layout", Value::Text("js-safe".into()))]),
                1 => (Kind::Segments, vec![("step", Value::Int(10))]),
                _ => (Kind::OrderNumbers, vec![]),
            };
            let mut client = Client::new(kind, "a", &given, random.u64(..));
            client.ahead_ms = if index == 0 { random.i64(0..30_000) } else { 0 };
            client
        };
        let mut clients: Vec<_> = (0..9).map(|index| make(index, &mut random)).collect();
        let (mut issued, mut backup, mut restores) = (BTreeSet::new(), None, 0);
        for _ in 0..300 {
            let (index, instance) = (random.usize(..9), random.usize(..2));
            match random.u8(..40) {
                0 => services[instance] = Service::new(&store, only("a")),
                1..4 => clients[index] = make(index, &mut random),
                4 if !issued.is_empty() => backup = Some(store.backup()),
                5 if restores < 4 => {
                    restores +=
                        backup.take().inspect(|backup| store.restore(backup)).iter().count();
                }
                _ => {}
            }
            store.pass(random.u64(..500));
            match clients[index].draw(&services[instance], 128) {
                Ok(values) => {
                    let is_new = values.into_iter().all(|value| issued.insert((index % 3, value)));
                    assert!(is_new, "seed {seed}: client {index} repeated a value");
                }
                // Only the clock that is wrong is refused, and only quick numbers can run out.
                Err(error) => assert!(
                    index == 0 || error.code() == Code::WorkersExhausted,
                    "seed {seed}: {error}"
                ),
            }
        }
        assert!(issued.len() > 20_000, "seed {seed}");
    }
}

#[test]
fn whatever_a_token_sends_it_changes_no_key_of_another_name_and_no_record() {
    for has_seam in [false, true] {
        let store = Store::default();
        let all = Service::new(&store, Limits::default());
        use_every_kind(&all, "b");
        if has_seam {
            store.restore(&store.backup());
            use_every_kind(&all, "b");
        }
        let before = store.backup();
        let own = before.keys().map(|key| key.replace("/b", "/a"));
        let absent =
            ["fence/time", "fence/order", "seam/wiped", "seams/1.0", "format", "row/b", "x"];
        let more =
            ["places/2", "places/3", "places/9", "fence/serial/a", "seam/serial/a", "pruned/a/15"];
        let absent = absent.into_iter().chain(more).map(String::from);
        let keys: Vec<_> = before.keys().cloned().chain(own).chain(absent).collect();

        let (service, mut random) = (Service::new(&store, only("a")), fastrand::Rng::with_seed(1));
        let seat = crate::values::fingerprint(format_args!("a"));
        for _ in 0..50_000 {
            let key = &keys[random.usize(..keys.len())];
            let (mark, any) = (store.mark(key), random.u64(..) >> random.u32(1..64));
            let value = [1, 2, seat, 1 << 40, mark.saturating_add(1), any][random.usize(..6)];
            let _ = service.reserve(match random.u8(..4) {
                0 => Reservation::raise(key, value),
                1 => Reservation::once(key, value),
                2 => Reservation::add(key, value),
                _ => Reservation::swap(key, mark, mark.saturating_add(value)),
            });
        }

        let mut after = store.backup();
        let seats = after.keys().filter(|key| key.starts_with("places/")).count();
        assert!(seats <= 2 && store.mark(keys::PLACES) <= 2, "it took more than one seat");
        assert!(store.mark(keys::ACTIVITY) <= store.unix_ms());
        // After a seam, it may have its floors announced a few times.
        let moved = store.mark(keys::ALARM) - before[keys::ALARM];
        assert!(moved.is_multiple_of(1 << 40) && moved >> 40 <= if has_seam { 64 } else { 0 });
        let is_checked = |key: &String| {
            let is_own =
                matches!(Key::parse(key), Some(Key::Own("a", own)) if own != super::Own::Given);
            !is_own && ![keys::ALARM, keys::ACTIVITY, keys::PLACES, "places/2"].contains(&&**key)
        };
        assert!(after.len() > before.len() + 5, "it wrote none of its own keys");
        after.retain(|key, _| is_checked(key));
        assert_eq!(after, before.into_iter().filter(|(key, _)| is_checked(key)).collect());
        use_every_kind(&all, "b");
        use_every_kind(&all, "c");
    }
}

#[test]
fn a_token_learns_nothing_of_other_names() {
    let store = Store::default();
    use_every_kind(&Service::new(&store, Limits::default()), "b");
    let service = Service::new(&store, only("a"));
    use_every_kind(&service, "a");
    let error = segments("b").draw(&service, 1).unwrap_err();
    assert!(!error.retryable() && error.message().contains("may not use the name b"));
    assert!(service.reserve(Reservation::read("segment/b")).is_err());
    let look = service.ask(Query::Look(vec!["segment/b".into(), "segment/a".into()]));
    assert!(matches!(look, Outcome::Sight(sight) if sight.marks == [0, store.mark("segment/a")]));
    let Outcome::Keys(settings) = service.ask(Query::List("settings/".into())) else { panic!() };
    assert!(settings.len() == 4 && settings.iter().all(|(key, _)| key.starts_with("settings/a/")));
    for prefix in ["", "order/", "order/b/", "order/a"] {
        assert!(matches!(service.ask(Query::List(prefix.into())), Outcome::Refused(_)), "{prefix}");
    }
}

#[test]
fn a_large_batch_is_taken_in_parts_of_the_cap() {
    let store = Store::default();
    let service = Service::new(&store, Limits { max_count: 100, ..only("a") });
    for kind in [Kind::Segments, Kind::OrderNumbers] {
        assert_eq!(Client::new(kind, "a", &[], 1).draw(&service, 2500).unwrap().len(), 2500);
    }
    assert_eq!(service.refusals.get(), 0);
}

#[test]
fn neither_a_count_nor_a_floor_gets_past_the_cap() {
    let store = Store::default();
    let service = Service::new(&store, Limits { max_count: 100, ..only("a") });
    // A name that is new may start anywhere.
    assert_eq!(service.reserve(grant("segment/a", 5000, 100)).unwrap(), 0);
    for beyond in [
        grant("segment/a", 1, 101),
        grant("segment/a", 5201, 1),
        Reservation::raise("segment/a", 5201),
        grant("order/a/9/", 500, 1),
        Reservation::raise("fence/segment/a", 5101),
        Reservation::once("skip/segment/a/0", 9000),
        Reservation::once("skip/segment/a/77", 9000),
    ] {
        let error = service.reserve(beyond.clone()).unwrap_err();
        assert!(!error.retryable(), "{beyond:?}");
    }
    assert_eq!(service.reserve(grant("segment/a", 5200, 1)).unwrap(), 5100);

    store.restore(&store.backup());
    service.ask(Query::Look(vec![]));
    let skip = keys::skip("segment/a", service.gate.seam().unix_ms);
    assert!(service.reserve(Reservation::once(&skip, 50_000_000)).is_err());
    assert!(service.reserve(Reservation::once(&skip, 10_000_000)).is_ok());
    assert!(service.reserve(Reservation::raise("fence/segment/a", 100_000_000)).is_err());
}

#[test]
fn what_a_token_has_used_up_comes_back_with_the_next_minute_or_hour() {
    let store = Store::default();
    let service = Service::new(
        &store,
        Limits { max_per_minute: 250, max_keys_per_hour: Some(2), ..only("a") },
    );
    let take = |key: &str, count| service.reserve(grant(key, 1, count));
    assert!(take("segment/a", 200).is_ok() && take("segment/a", 50).is_ok());
    assert!(take("segment/a", 1).unwrap_err().retryable());
    store.pass(60_000);
    assert!(take("order/a/9/1", 1).is_ok());
    assert!(take("order/a/9/2", 1).unwrap_err().message().contains("max_keys_per_hour"));
    assert_eq!(take("segment/a", 1).unwrap(), 251);
    store.pass(HOUR_MS as u64);
    assert!(take("order/a/9/2", 1).is_ok());
}

#[test]
fn a_token_for_some_names_may_add_fewer_keys_by_default() {
    for (limits, added) in [(only("a"), 10_000), (Limits::default(), 10_001)] {
        let store = Store::default();
        let service = Service::new(&store, limits);
        let add = |index: &u32| service.reserve(grant(&format!("zone/a/{index}"), 0, 1)).is_ok();
        assert_eq!((0..10_001).filter(add).count(), added);
    }
}

#[test]
fn a_wild_clock_spoils_no_worker_number_and_drags_no_stamps() {
    let store = Store::default();
    let service = Service::new(&store, only("a"));
    let node = [("node", Value::Text("one".into()))];
    for (kind, given, ahead_ms) in
        [(Kind::Snowflake, &[][..], 70_000), (Kind::Hlc, &node, 2 * HOUR_MS)]
    {
        let mut client = Client::new(kind, "a", given, 1);
        client.ahead_ms = ahead_ms;
        let error = client.draw(&service, 1).unwrap_err();
        assert!(
            !error.retryable() && error.message().contains("correct this machine's clock"),
            "{error}"
        );
    }
    assert!(store.list("snowflake/").unwrap().is_empty() && store.list("hlc/").unwrap().is_empty());
    let far = [("reserve_ahead_ms", Value::Int((2 * HOUR_MS).into()))];
    let error = Client::new(Kind::Snowflake, "a", &far, 1).draw(&service, 1).unwrap_err();
    assert!(error.message().contains("max_ahead_ms"));
}

#[test]
fn ticks_end_no_later_than_the_fence_of_a_seam_would() {
    let store = Store::default();
    let service = Service::new(&store, only("a"));
    service.reserve(keys::snowflake_settings("a", &Layout::default())).unwrap();
    let now = store.unix_ms() - 1_577_836_800_000;
    let admits = |worker, ahead_ms| {
        service
            .reserve(Reservation::raise(&format!("snowflake/a/{worker}"), now + ahead_ms))
            .is_ok()
    };
    assert!(admits(7, 63_000) && !admits(7, 63_001) && admits(8, 3000) && !admits(8, 3001));
    service.reserve(Reservation::raise("reach/snowflake/a/ordinary", 100_000)).unwrap();
    assert!(admits(7, 102_000) && !admits(7, 102_001) && !admits(8, 3001));
}

#[test]
fn the_service_records_a_mark_that_it_sees_go_back() {
    let store = Store::default();
    let service = Service::new(&store, only("a"));
    segments("a").draw(&service, 1).unwrap();
    let backup = store.backup();
    let lost = segments("a").draw(&service, 1).unwrap()[0];
    store.marks.replace(backup);
    assert!(segments("a").draw(&service, 1).unwrap()[0] > lost + 10_000_000);
}

#[test]
fn a_client_that_alone_sees_a_mark_go_back_stops_until_the_seam_is_made_by_hand() {
    let (store, mut client) = (Store::default(), segments("a"));
    client.draw(&Service::new(&store, only("a")), 1).unwrap();
    let backup = store.backup();
    let lost = *client.draw(&Service::new(&store, only("a")), 5000).unwrap().last().unwrap();
    store.marks.replace(backup);
    let service = Service::new(&store, only("a"));
    assert_eq!(client.draw(&service, 50_000).unwrap_err().code(), Code::StoreRegressed);
    assert_eq!(store.mark(keys::SEAM), 0);

    store.pass(5000);
    Advance { lost_until_ms: None, ahead_ms: 0, floors: Floors::default() }
        .apply(&store, 1)
        .unwrap();
    let values = client.draw(&service, 50_000).or_else(|_| client.draw(&service, 50_000)).unwrap();
    assert!(values.iter().all(|&value| value > lost));
}

#[test]
fn a_survivor_that_knew_more_than_the_margin_has_the_others_drop_their_stock() {
    let store = Store::default();
    let small = || Client::new(Kind::Segments, "a", &[("end", Value::Int(1_000_000))], 1);
    let mut survivor = small();
    survivor.draw(&Service::new(&store, only("a")), 1).unwrap();
    let backup = store.backup();
    let lost = *survivor.draw(&Service::new(&store, only("a")), 90_000).unwrap().last().unwrap();
    store.restore(&backup);

    let (service, mut newcomer) = (Service::new(&store, only("a")), small());
    assert!(newcomer.draw(&service, 1).unwrap()[0] < lost, "the margin covered the loss");
    let alarm = store.mark(keys::ALARM);
    survivor.draw(&service, 200_000).unwrap();
    assert_eq!(store.mark(keys::ALARM), alarm + (1 << 40));
    assert!(store.mark("fence/segment/a") > lost as u64);
    store.pass(61_000);
    newcomer.draw(&service, 1).unwrap();
    assert!(newcomer.draw(&service, 1).unwrap()[0] > lost);
    assert_eq!(service.refusals.get(), 0);
}

#[test]
fn a_move_of_the_alarm_costs_an_order_key_only_the_serials_below_its_fence() {
    let store = Store::default();
    let service = Service::new(&store, only("a"));
    let mut client = Client::new(Kind::OrderNumbers, "a", &[], 1);
    let mut next = || client.draw(&service, 1).unwrap()[0] % 1_000_000_000;
    next();
    store.restore(&store.backup());
    store.pass(61_000);
    let mut last = (0..200).map(|_| next()).last().unwrap();
    assert!(last > 1000, "it has not skipped");
    let mut after_a_move = || {
        store.reserve(&Reservation::add(keys::ALARM, 1 << 40)).unwrap();
        store.pass(61_000);
        [(); 3].map(|()| next())
    };
    for _ in 0..10 {
        assert_eq!(after_a_move(), [last + 1, last + 2, last + 3]);
        last += 3;
    }
    let (key, mark) = store.list("order/").unwrap().remove(0);
    assert!(last + 20 < mark as i64);
    store.reserve(&Reservation::raise(&keys::fence(&key), last as u64 + 10)).unwrap();
    assert!((last + 10..=last + 12).contains(&after_a_move()[2]));
}

#[test]
fn a_client_whose_floor_was_lost_with_an_earlier_seam_goes_on() {
    let (store, mut client) = (Store::default(), segments("a"));
    client.draw(&Service::new(&store, only("a")), 1).unwrap();
    let (backup, mut issued) = (store.backup(), BTreeSet::new());
    for is_refused_at_first in [false, true] {
        let service = Service::new(&store, only("a"));
        store.pass(10_000);
        store.restore(&backup);
        assert!(client.draw(&service, 100_000).unwrap().into_iter().all(|id| issued.insert(id)));
        assert_eq!(service.refusals.get() > 0, is_refused_at_first);
    }
}

#[test]
fn a_key_that_was_pruned_is_no_seam() {
    let store = Store::default();
    let service = Service::new(&store, only("a"));
    Client::new(Kind::OrderNumbers, "a", &[], 1).draw(&service, 1).unwrap();
    let (key, _) = store.list("order/").unwrap().remove(0);
    let (format, later_ms) = (OrderFormat::new("{YYMMDD}{serial:9}").unwrap(), 240 * HOUR_MS);
    assert!(
        admin::prune(&store, "a", &format, None, 2, store.unix_ms() as i64 + later_ms).unwrap() > 0
    );
    assert_eq!(service.reserve(grant(&key, 1, 1)).unwrap(), 0);
    assert_eq!(store.mark(keys::SEAM), 0);
}

#[test]
fn a_key_that_is_used_while_it_is_pruned_is_no_seam_but_a_later_loss_is() {
    let (store, key) = (Store::default(), "order/a/12/200101");
    let [service, other] = [(); 2].map(|()| Service::new(&store, only("a")));
    service.reserve(grant(key, 1, 10)).unwrap();
    store.pass(2 * HOUR_MS as u64);
    // These are the steps of pruning, with a client's requests between them.
    store.reserve(&Reservation::raise(&keys::pruned("a", 12), 1)).unwrap();
    store.reserve(&Reservation::add(keys::ALARM, 1 << 40)).unwrap();
    service.ask(Query::Look(vec![]));
    service.reserve(grant(key, 1, 10)).unwrap();
    store.delete(&[key.into()]).unwrap();
    other.reserve(grant(key, 1, 1)).unwrap();
    store.pass(2 * HOUR_MS as u64);
    for old in [2, 3] {
        assert_eq!(service.reserve(grant(key, 1, 1)).unwrap(), old);
    }
    assert_eq!(store.mark(keys::SEAM), 0);

    store.delete(&[key.into()]).unwrap();
    service.reserve(grant(key, 1, 1)).unwrap();
    assert!(store.mark(keys::SEAM) > 0);
}

#[test]
fn an_order_key_that_goes_back_is_a_seam_at_once_if_its_name_was_never_pruned() {
    let (store, key) = (Store::default(), "order/a/12/200101");
    let service = Service::new(&store, only("a"));
    service.reserve(grant(key, 1, 10)).unwrap();
    store.delete(&[key.into()]).unwrap();
    service.reserve(grant(key, 1, 1)).unwrap();
    assert!(store.mark(keys::SEAM) > 0);
}

#[test]
fn segments_use_the_row_that_the_services_store_shares() {
    let mut store = Store::default();
    store.table = Some("leaf_alloc");
    store.reserve(&Reservation::raise("row/a", 7000)).unwrap();
    for first in [7000, 8000] {
        assert_eq!(segments("a").draw(&Service::new(&store, only("a")), 1).unwrap(), [first]);
        store.reserve(&Reservation::raise("row/a", 8000)).unwrap();
    }
    let settings = keys::settings("a", "segment", "leaf_alloc");
    assert_eq!((store.mark("segment/a"), store.mark(&settings.key)), (0, settings.count));
}
